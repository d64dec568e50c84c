/* What a stage is given besides its inputs. It may change how soon the result comes, but never the result. */
#pragma once
#include "mapcore/pool.h"
#include <stdatomic.h>

typedef struct {
    Pool *pool;
    Diag *diag;
    const struct Cache *cache; /* may be null */
    /* May be null. Once any thread sets it, the stage soon returns false, with no message and no result. It
     * must stay set until then. */
    const atomic_bool *cancelled;
} Context;

/* Every stage starts here: calls `steps(job)` and returns what it returns. Meanwhile the workers' `keep`
 * arenas are children of `arena`, so that the whole result goes when that does, and their messages go to the
 * context's Diag.
 *
 * A stage needs no checks for cancelling. The pool stops handing out tasks, and once those that are running
 * have ended, pool_for and worker_for do not return: they jump back to here. So whatever calls them may hold
 * memory in arenas, but no lock and no open file. */
bool context_run(Arena *arena, const Context *context, bool (*steps)(void *job), void *job);
