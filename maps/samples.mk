# The sample maps are copied to $(BUILD)/maps and compiled there, beside their generated textures.

SAMPLES = $(patsubst maps/%.map,%,$(wildcard maps/*.map))
SAMPLE_WADS = $(BUILD)/maps/goldsrc.wad $(BUILD)/maps/quake.wad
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

$(BUILD)/maps/%.map: maps/%.map
	@mkdir -p $(@D)
	cp $< $@

$(BUILD)/maps/%.bsp: $(BUILD)/maps/%.map $(SAMPLE_WADS) $(TOOLS) $(SCRIPTS)
	$(BUILD)/bin/mapcompile -final $<
