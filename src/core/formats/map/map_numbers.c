/* The numbers of a source that are not plain. An editor prints them in its user's locale, so one decimal
 * comma that can be nothing else tells what all the others in the file are. */
#include "core/base/each.h"
#include "core/base/numbers.h"
#include "core/formats/entities/number_keys.h"
#include "map_edit.h"

const char *map_scan_number(CommaSigns *commas, const char *text, Source source, double *value) {
    NumberSpelling spelling;
    const char *end = number_scan(text, value, &spelling);
    if (spelling == SPELLING_NOT_FINITE) *value = NAN;
    commas->are_decimal |= spelling == SPELLING_RESPELLED;
    if (spelling == SPELLING_AMBIGUOUS && !commas->are_in_doubt) {
        commas->are_in_doubt = true;
        commas->first_in_doubt = source;
    }
    return end;
}

bool map_mend_alignment(double *numbers, int count, Source source, Diag *diag) {
    bool mended = false;
    for (int i = 0; i < count; i++) {
        if (isfinite(numbers[i])) continue;
        numbers[i] = 0;
        mended = true;
    }
    if (mended)
        diag_warning(
            diag, source, "bad-alignment",
            "a texture's offset, rotation, scale or axis is not a number here, so that one is reset; "
            "align the texture again");
    return mended;
}

typedef struct {
    NumberKeys keys;
    const MapEntities *entities;
    Arena **arenas; /* by worker, if there are any */
    Diag *diags;    /* by task, likewise */
} Mending;

enum { ENTITIES_PER_TASK = 64 };

static void mend_entities(void *context, int first, int end, Worker *worker) {
    const Mending *mending = context;
    NumberKeys keys = mending->keys;
    if (worker) {
        keys.diag = &mending->diags[first / ENTITIES_PER_TASK];
        keys.arena = keys.diag->arena = mending->arenas[worker->index];
    }
    for (int i = first; i < end; i++) number_keys_mend(&keys, &mending->entities->items[i].keys);
}

bool map_settle_numbers(Arena *arena, Pool *pool, const CommaSigns *commas, const MapEntities *entities,
                        Diag *diag) {
    if (commas->are_in_doubt && !commas->are_decimal)
        return diag_error(
            diag, commas->first_in_doubt, "decimal-comma",
            "a comma here may mark decimals or thousands; write a point or leave it out, or set "
            "the editor's number format to use a point");
    int errors = diag->error_count;
    NumberKeys keys = number_keys_start(arena, diag);
    keys.has_decimal_commas = commas->are_decimal;
    int tasks = range_count(entities->count, ENTITIES_PER_TASK);
    Mending mending = {keys, entities, pool ? pool_arenas(pool, arena) : NULL, ARENA_NEW(arena, Diag, tasks)};
    worker_for_ranges(pool_owner(pool), entities->count, ENTITIES_PER_TASK, mend_entities, &mending);
    for (int i = 0; i < tasks; i++)
        FOR_EACH (const Message, message, mending.diags[i].messages) diag_add(diag, *message);
    return diag->error_count == errors;
}
