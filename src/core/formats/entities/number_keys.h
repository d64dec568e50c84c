/* Which keys hold numbers, and telling the mapper of values that do not. */
#pragma once
#include "core/base/name_index.h"
#include "mapcore/entity.h"

typedef struct {
    Arena *arena;
    Diag *diag;
    NameIndex rows;
    bool has_decimal_commas; /* elsewhere in the file, so 1,250 is no thousand */
} NumberKeys;

NumberKeys number_keys_start(Arena *arena, Diag *diag);
/* For a source. What an engine would misread is written again in plain digits. A value whose meaning is in
 * doubt, or a place that cannot be read, is an error. */
void number_keys_mend(const NumberKeys *keys, Entity *entity);
/* For a compiled map, which is only warned of. */
void number_keys_check(const NumberKeys *keys, const Entity *entity);
