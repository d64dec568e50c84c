/* The results of small pieces of work, by the digest of what each depends on. They are added to a cache file
 * as they come, so the next run finds them whether or not this one ended. A null Memo finds and keeps
 * nothing.
 */
#pragma once
#include "cache.h"

typedef struct Memo Memo;

/* The digest of what all pieces depend on. It is asked for once at most, perhaps from a task. */
typedef uint64_t MemoContext(const void *owner);

/* `cache` may be null. */
Memo *memo_open(Arena *arena, Pool *pool, const Cache *cache, const char *name, MemoContext *context,
                const void *owner);
/* Whether results are being kept; until then there are none to find. A task asks before it calls the rest. */
bool memo_is_awake(Memo *memo, Worker *worker);
/* No two tasks may use one key. The result starts at a multiple of 8 bytes, and lasts until memo_close. */
bool memo_find(Memo *memo, uint64_t key, Bytes *result);
void memo_keep(Memo *memo, Worker *worker, uint64_t key, Bytes result);
/* How the line starts in which memo_close says what was found. */
#define MEMO_REPORT "  taken from earlier runs: "
/* Once the work `is_finished`, results that it did not ask for may be dropped. */
void memo_close(Memo *memo, bool is_finished, Diag *diag);
