# make            the core library, the four tools and mapcompile, under $(BUILD)
# make test       the tests; TESTS="csg vis" picks suites
# make samples    compiles the sample maps into $(BUILD)/maps
# make bench      times the tools beside their peers (docs/performance.md)
# make docs       writes docs/flags.md from the tools' option tables
# make install    honours PREFIX and DESTDIR
# make dist       packs a release into $(BUILD)/dist; CC=x86_64-w64-mingw32-gcc makes it for Windows

BUILD ?= build
PREFIX ?= /usr/local
CFLAGS ?= -O2 -g
WARNINGS = -Wall -Wextra -Wpedantic -Wshadow -Wstrict-prototypes -Wmissing-prototypes -Wvla -Wformat=2 \
	-Wno-missing-field-initializers
MACHINE := $(shell $(CC) -dumpmachine)
ifneq ($(findstring mingw,$(MACHINE))$(findstring windows,$(MACHINE)),)
EXE = .exe
SYSTEM_LINK_FLAGS = -static -Wl,--stack,16777216
# GCC cannot align Windows' stack for AVX, yet spills to it as if it had.
WIDE_VECTOR_FLAGS = $(if $(findstring mingw,$(MACHINE)),-Xassembler -muse-unaligned-vector-move)
else
THREAD_FLAGS = -pthread
endif
ifeq ($(origin AR),default)
AR := $(shell $(CC) -print-prog-name=ar)
endif
# No fused multiply-add: output must not depend on the instruction set.
COMPILE = $(CC) -std=c11 -ffp-contract=off -fno-math-errno $(THREAD_FLAGS) -Iinclude -Isrc $(WARNINGS) $(CPPFLAGS) $(CFLAGS)
LINK = $(CC) $(THREAD_FLAGS) $(CFLAGS) $(SYSTEM_LINK_FLAGS) $(LDFLAGS) -o $@ $^ -lm

sources_in = $(sort $(wildcard $(1)/*.c $(1)/*/*.c))
objects_of = $(patsubst %.c,$(BUILD)/obj/%.o,$(1))

STAGES = $(patsubst src/%/main.c,%,$(wildcard src/*/main.c))
TOOLS = $(STAGES:%=$(BUILD)/bin/map%$(EXE))
SCRIPTS = $(BUILD)/bin/mapcompile$(if $(EXE),.bat)
CORE = $(BUILD)/lib/libmapcore.a
MODES = $(BUILD)/lib/libmapmodes.a
STAGE_OBJECTS = $(call objects_of,$(filter-out %/main.c,$(foreach stage,$(STAGES),$(call sources_in,src/$(stage)))))
SUITES = $(patsubst tests/test_%.c,%,$(sort $(wildcard tests/test_*.c)))

.PHONY: all test docs clean always
.DELETE_ON_ERROR:
.SECONDARY:
.SECONDEXPANSION:

all: $(TOOLS) $(SCRIPTS)

ifneq ($(filter x86_64% amd64%,$(MACHINE)),)
$(BUILD)/obj/%_avx2.o: KERNEL_FLAGS = $(WIDE_VECTOR_FLAGS) -mavx2 -mbmi -mbmi2 -mpopcnt
$(BUILD)/obj/%_avx512.o: KERNEL_FLAGS = $(WIDE_VECTOR_FLAGS) -mavx512f -mavx512vl -mavx512bw -mavx512dq -mbmi -mbmi2 -mpopcnt
endif

$(BUILD)/obj/%.o: %.c
	@mkdir -p $(@D)
	$(COMPILE) $(KERNEL_FLAGS) -I$(BUILD)/tests -MMD -MP -c $< -o $@

$(CORE): $(call objects_of,$(call sources_in,src/core))
# What the tools do besides their stage. The decompiler makes mapcsg's kind of map.
$(MODES): $(BUILD)/obj/page_template.o $(call objects_of,$(wildcard src/csg/map_*.c) \
	$(foreach part,probe export decompile compile,$(call sources_in,src/$(part))))
$(CORE) $(MODES):
	@mkdir -p $(@D)
	rm -f $@
	$(AR) rcs $@ $^

$(TOOLS): $(BUILD)/bin/map%$(EXE): $$(call objects_of,$$(call sources_in,src/$$*)) $(MODES) $(CORE)
	@mkdir -p $(@D)
	$(LINK)

$(SCRIPTS): $(BUILD)/bin/%: src/scripts/%
	@mkdir -p $(@D)
	cp $< $@
	chmod +x $@

# Rewritten only when the list of suites changes.
$(BUILD)/tests/suites.inc: always
	@mkdir -p $(@D)
	@printf 'SUITE(%s)\n' $(SUITES) >$@.new
	@if cmp -s $@.new $@; then rm $@.new; else mv $@.new $@; fi

TEST_OBJECTS = $(call objects_of,$(wildcard tests/*.c tests/support/*.c))
$(TEST_OBJECTS): $(BUILD)/tests/suites.inc

$(BUILD)/tests/run: $(TEST_OBJECTS) $(STAGE_OBJECTS) $(MODES) $(CORE)
	$(LINK)

test: all $(BUILD)/tests/run
	$(BUILD)/tests/run $(BUILD) $(TESTS)

$(BUILD)/docs/flags.md: $(TOOLS) $(SCRIPTS)
	@mkdir -p $(@D)
	printf '%s\n' '# Flags' '' \
	    'Flags may stand before or after the name, in any case. A switch takes an optional `1` or `0`.' \
	    'The flags under "Every tool" serve all four. `make docs` writes this page from the tools.' >$@
	for stage in csg bsp vis rad compile; do $(BUILD)/bin/map$$stage -reference >>$@ || exit; done

docs: $(BUILD)/docs/flags.md
	cp $< docs

clean:
	rm -rf $(BUILD)

-include src/export/export.mk src/release.mk maps/samples.mk $(wildcard tests/*/*.mk)
-include $(wildcard $(BUILD)/obj/*/*.d $(BUILD)/obj/*/*/*.d $(BUILD)/obj/*/*/*/*.d)
