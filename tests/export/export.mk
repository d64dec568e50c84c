# Checks of what -export writes, with other people's programs. Each is skipped where its program is absent.

.PHONY: test-page test-gltf
test-page: all $(SAMPLE_SOURCES)
	@BUILD=$(BUILD) sh tests/export/page.sh

# MAPS names more .bsp or source files. A Quake 3 map is exported from its .bsp alone.
test-gltf: samples
	@BUILD=$(BUILD) sh tests/export/gltf.sh $(SAMPLES:%=$(BUILD)/maps/%.bsp) $(filter-out %/foundry.map,$(SAMPLES:%=$(BUILD)/maps/%.map)) $(MAPS)
