/* Which keys of info_compile_parameters a command line overrules: those for which it has a flag. */
#include "compile_parameters.h"

/* The flags that speak of the same as a key. Any other key is named as its flag is. */
static const char *flags_for(const char *key) {
    static const char *const rows[][2] = {
        {"hlcsg", "onlyents"},
        {"hlbsp", "leakonly"},
        {"hlvis", "fast|full"},
        {"hlrad", "fast|extra|final"},
        {"nocliphull", "noclip"},
        {"noskyclip", "noskyclip|skyclip"},
        {"noclipeconomy", "noclipeconomy|clipeconomy"},
        {"wadautodetect", "wadautodetect|nowadautodetect"},
    };
    for (size_t i = 0; i < COUNT_OF(rows); i++)
        if (text_equals(key, rows[i][0])) return rows[i][1];
    return key;
}

Entity compile_parameters(const Entity *entity, const Arguments *arguments, Diag *diag) {
    Entity heeded = {.source = entity ? entity->source : NO_SOURCE};
    for (int i = 0; entity && i < entity->pairs.count; i++) {
        KeyValue pair = entity->pairs.items[i];
        int position = arguments ? options_position(arguments, flags_for(pair.key)) : 0;
        if (!position) ARRAY_PUSH(diag->arena, &heeded.pairs, pair);
        if (position)
            diag_info(diag, "  -%s outranks the key %s of info_compile_parameters",
                      arguments->flags.items[position - 1].name, pair.key);
    }
    return heeded;
}
