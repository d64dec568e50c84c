# make engine-quake3: docs/quake3.md says what it checks.

.PHONY: engine-quake3
$(BUILD)/tools/drop_spots: $(BUILD)/obj/tests/engine/drop_spots.o $(CORE)
	@mkdir -p $(@D)
	$(LINK)

engine-quake3: all $(BUILD)/tools/drop_spots $(SAMPLE_SOURCES)
	@BUILD=$(BUILD) sh tests/engine/quake3.sh
