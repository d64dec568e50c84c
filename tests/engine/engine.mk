# make engines, make engine-quake3: docs/development.md says what they check.

.PHONY: engines engine-quake3
ENGINE_TOOLS = $(BUILD)/tools/drop_spots $(BUILD)/tools/stand_in_quake
$(ENGINE_TOOLS): $(BUILD)/tools/%: $(BUILD)/obj/tests/engine/%.o $(CORE)
	@mkdir -p $(@D)
	$(LINK)

engines: samples $(ENGINE_TOOLS)
	@BUILD=$(BUILD) sh tests/engine/load.sh quakespasm $(BUILD)/maps/cistern.bsp
	@BUILD=$(BUILD) sh tests/engine/load.sh xash $(BUILD)/maps/courtyard.bsp
	@BUILD=$(BUILD) MAPS=foundry sh tests/engine/quake3.sh

engine-quake3: all $(ENGINE_TOOLS) $(SAMPLE_SOURCES)
	@BUILD=$(BUILD) sh tests/engine/quake3.sh
