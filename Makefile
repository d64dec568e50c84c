# make            the core library, the four tools and mapcompile, under $(BUILD)
# make test       the tests; TESTS="csg vis" picks suites, and CASE="text" the cases whose names hold it
# make samples    compiles the sample maps into $(BUILD)/maps
# make bench      times the tools beside their peers (docs/performance.md)
# make docs       writes docs/flags.md and docs/diagnostics.md from the tools' tables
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
COMPILE = $(CC) -std=c11 -ffp-contract=off -fno-math-errno $(THREAD_FLAGS) -Iinclude -Isrc -Itests $(WARNINGS) $(CPPFLAGS) $(CFLAGS)
LINK = $(CC) $(THREAD_FLAGS) $(CFLAGS) $(SYSTEM_LINK_FLAGS) $(LDFLAGS) -o $@ $^ -lm

files_in = $(sort $(shell find $(1) -name '$(2)'))
sources_in = $(call files_in,$(1),*.c)
objects_of = $(patsubst %.c,$(BUILD)/obj/%.o,$(1))

STAGES = csg bsp vis rad
TOOLS = $(STAGES:%=$(BUILD)/bin/map%$(EXE))
SCRIPTS = $(BUILD)/bin/mapcompile$(if $(EXE),.bat)
CORE = $(BUILD)/lib/libmapcore.a
# All that the tools are made of, but for the core and their main functions.
COMPILER = $(BUILD)/lib/libmapcompiler.a
SUITE_SOURCES := $(call files_in,tests,test_*.c)
SUITES = $(sort $(patsubst test_%.c,%,$(notdir $(SUITE_SOURCES))))

.PHONY: all test docs clean always
.DELETE_ON_ERROR:
.SECONDARY:

all: $(TOOLS) $(SCRIPTS)

ifneq ($(filter x86_64% amd64%,$(MACHINE)),)
$(BUILD)/obj/%_avx2.o: KERNEL_FLAGS = $(WIDE_VECTOR_FLAGS) -mavx2 -mbmi -mbmi2 -mpopcnt
$(BUILD)/obj/%_avx512.o: KERNEL_FLAGS = $(WIDE_VECTOR_FLAGS) -mavx512f -mavx512vl -mavx512bw -mavx512dq -mbmi -mbmi2 -mpopcnt
endif

$(BUILD)/obj/%.o: %.c
	@mkdir -p $(@D)
	$(COMPILE) $(KERNEL_FLAGS) -I$(BUILD)/tests -MMD -MP -c $< -o $@

$(CORE): $(call objects_of,$(call sources_in,src/core))
$(COMPILER): $(BUILD)/obj/page_template.o $(call objects_of,$(call sources_in,$(STAGES:%=src/%) src/cli src/modes))
$(CORE) $(COMPILER):
	@mkdir -p $(@D)
	rm -f $@
	$(AR) qcs $@ $^

$(TOOLS): $(BUILD)/bin/map%$(EXE): $(BUILD)/obj/src/tools/map%.o $(COMPILER) $(CORE)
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

TEST_OBJECTS = $(call objects_of,tests/test.c $(SUITE_SOURCES) $(call sources_in,tests/support))
$(TEST_OBJECTS): $(BUILD)/tests/suites.inc

$(BUILD)/tests/run: $(TEST_OBJECTS) $(COMPILER) $(CORE)
	$(LINK)

test: all $(BUILD)/tests/run
	@sh tests/layers.sh
	$(BUILD)/tests/run $(BUILD) $(TESTS)

$(BUILD)/docs/flags.md: $(TOOLS) $(SCRIPTS)
	@mkdir -p $(@D)
	printf '%s\n' '# Flags' '' \
	    'Flags may stand before or after the name, in any case. A switch takes an optional `1` or `0`.' \
	    'The flags under "Every tool" serve all four. `make docs` writes this page from the tools.' >$@
	for stage in csg bsp vis rad compile; do $(BUILD)/bin/map$$stage -reference >>$@ || exit; done

# The page's opening is written by hand.
$(BUILD)/docs/diagnostics.md: docs/diagnostics.md $(TOOLS)
	@mkdir -p $(@D)
	{ sed '/writes the tables below/q' $< && $(BUILD)/bin/mapcsg -diagnostics; } >$@

docs: $(BUILD)/docs/flags.md $(BUILD)/docs/diagnostics.md
	cp $^ docs

clean:
	rm -rf $(BUILD)

-include src/modes/export/export.mk src/release.mk maps/samples.mk $(wildcard tests/*/*.mk)
-include $(if $(wildcard $(BUILD)/obj),$(call files_in,$(BUILD)/obj,*.d))
