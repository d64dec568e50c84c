# The sample maps are copied to $(BUILD)/maps and compiled there, beside their generated textures.

SAMPLES = $(patsubst maps/%.map,%,$(wildcard maps/*.map))
SAMPLE_WADS = $(BUILD)/maps/goldsrc.wad $(BUILD)/maps/quake.wad $(BUILD)/maps/scripts/foundry.shader
SAMPLE_SOURCES = $(SAMPLES:%=$(BUILD)/maps/%.map) $(SAMPLE_WADS)

.PHONY: samples
samples: $(SAMPLES:%=$(BUILD)/maps/%.bsp)
test: $(SAMPLE_SOURCES)

$(BUILD)/tools/make_wad: $(call objects_of,$(wildcard maps/textures/*.c)) $(CORE)
	@mkdir -p $(@D)
	$(LINK)

$(BUILD)/maps/%.wad: $(BUILD)/tools/make_wad
	@mkdir -p $(@D)
	$< $* $@

# Quake 3's textures are pictures, beside the script that names them.
$(BUILD)/maps/scripts/foundry.shader: maps/textures/foundry.shader $(BUILD)/tools/make_wad
	@mkdir -p $(@D) $(BUILD)/maps/textures/foundry
	$(BUILD)/tools/make_wad quake3 $(BUILD)/maps/textures/foundry
	cp $< $@

$(BUILD)/maps/%.map: maps/%.map
	@mkdir -p $(@D)
	cp $< $@

$(BUILD)/maps/%.bsp: $(BUILD)/maps/%.map $(SAMPLE_WADS) $(TOOLS) $(SCRIPTS)
	$(BUILD)/bin/mapcompile -final $<
