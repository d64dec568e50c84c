# make bench and make bench-scaling. Their variables (docs/performance.md) reach the scripts through the
# environment.

BENCH_HELPERS = $(patsubst tests/bench/%.c,$(BUILD)/tools/%,$(wildcard tests/bench/*.c))

.PHONY: bench bench-scaling bench-helpers
bench-helpers: $(BENCH_HELPERS)
test: bench-helpers

$(BENCH_HELPERS): $(BUILD)/tools/%: $(BUILD)/obj/tests/bench/%.o $(CORE)
	@mkdir -p $(@D)
	$(LINK)

bench: all bench-helpers $(SAMPLE_SOURCES)
	@BUILD=$(BUILD) sh tests/bench/bench.sh

bench-scaling: all bench-helpers $(SAMPLE_WADS)
	@BUILD=$(BUILD) sh tests/bench/scaling.sh
