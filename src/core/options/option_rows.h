/* Finding rows in option tables. */
#pragma once
#include "options.h"

/* for (OptionRow row = {0}; option_next(set, &row);) visits every row of every group. */
typedef struct {
    const OptionGroup *group;
    const Option *option;
    int group_index, next_index;
} OptionRow;

static inline bool option_next(OptionSet set, OptionRow *row) {
    for (; row->group_index < set.count; row->group_index++, row->next_index = 0) {
        row->group = set.groups[row->group_index];
        if (row->next_index == row->group->count) continue;
        row->option = &row->group->options[row->next_index++];
        return true;
    }
    return false;
}

/* 0 for all. */
static inline unsigned option_families(OptionRow row) {
    return row.option->families ? row.option->families : row.group->families;
}

/* Whether `name` is one of `names` (a|b). */
bool option_is_named(const char *names, const char *name);
bool options_have(OptionSet set, const char *name);
/* How many values it takes, at most. */
int option_arity(const Option *option);
const char *option_choices_text(Arena *arena, const Option *option, const char *separator);
