/* A tool's cache lies in NAME.cache, and serves only the build of the program that wrote it. */
#include "tool_cache.h"
#include "core/base/system/system.h"
#include "core/options/option_rows.h"
#include "mapcore/file.h"

enum { LONG_RUN_SECONDS = 5 };

static uint64_t hash_flags(const Tool *tool, const char *idle_flags) {
    uint64_t hash = 0;
    for (int i = 0; i < tool->arguments.flags.count; i++) {
        Flag flag = tool->arguments.flags.items[i];
        if (!options_have(tool->command->options, flag.name) || option_is_named(idle_flags, flag.name))
            continue;
        hash = hash_add_number(hash_add_text(hash, flag.name), (uint64_t)flag.value_count);
        for (int k = 0; k < flag.value_count; k++) hash = hash_add_text(hash, flag.values[k]);
    }
    return hash;
}

/* Two builds of one version may give different results. */
static uint64_t hash_program(const Tool *tool) {
    const char *name = tool->command->name;
    uint64_t stamp = file_stamp(
        path_join(tool->arena, tool->program_folder, text_format(tool->arena, "%s" PROGRAM_SUFFIX, name)));
    return hash_add_text(hash_add_text(hash_add_number(stamp, sizeof(void *)), name), MAPTOOLS_VERSION);
}

Cache cache_of_tool(const Tool *tool, const char *idle_flags) {
    bool is_off = options_position(&tool->arguments, "noincremental");
    return (Cache){.use = tool->incremental ? CACHE_KEEPS
                          : is_off          ? CACHE_OFF
                                            : CACHE_RESUMES,
                   .folder = text_format(tool->arena, "%s.cache", tool->destination),
                   .program = hash_program(tool),
                   .flags = hash_flags(tool, idle_flags),
                   .long_run_seconds = LONG_RUN_SECONDS};
}
