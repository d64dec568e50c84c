/* A block is a row of entries: a u64 key, a u64 size, the result, and zeros up to a multiple of 8. Of two
 * with one key, the later counts. Each thread fills a block of its own. */
#include "memo.h"
#include "core/base/system/system.h"
#include "mapcore/file.h"
#include "mapcore/hash.h"
#include <stdatomic.h>

enum {
    ENTRY_HEADER_SIZE = 16,
    ALIGNMENT = 8,
    BLOCK_BYTES = 1 << 19,
    MAX_WAITING_BYTES = 1 << 25,
    MAX_BYTES = 1 << 30
};

#define SAVE_SECONDS 0.5 /* what a kill can lose */

typedef struct {
    uint64_t key;
    Bytes result;
    bool is_used;
} Entry;

typedef struct {
    Writer block;
    double saved_at;
    unsigned char padding[64]; /* keeps two threads off one cache line */
} Desk;

struct Memo {
    Arena *arena;
    Pool *pool;
    Cache cache;
    CacheFile file;
    MemoContext *context;
    const void *owner;
    double wakes_at;
    atomic_bool is_awake;

    ARRAY(Entry) entries; /* those of earlier runs */
    HashIndex index;
    int old_blocks;
    Desk *desks; /* by worker */

    atomic_flag is_writing; /* guards the file, and what follows */
    size_t old_size, new_size;
    bool has_failed;
};

static Entry *entry_of(const Memo *memo, uint64_t key) {
    for (HashSearch search = hash_search(&memo->index, key); hash_next(&search);)
        if (memo->entries.items[search.value].key == key) return &memo->entries.items[search.value];
    return NULL;
}

static bool read_entry(Reader *in, Entry *entry) {
    *entry = (Entry){.key = read_unsigned(in, 8)};
    entry->result = read_bytes(in, (uint32_t)read_unsigned(in, 8));
    read_bytes(in, (0 - entry->result.size) % ALIGNMENT);
    return !in->overrun;
}

static void write_entry(Writer *out, uint64_t key, Bytes result) {
    write_unsigned(out, key, 8);
    write_unsigned(out, result.size, 8);
    write_bytes(out, result);
    write_padding(out, ALIGNMENT);
}

static void index_entries(Memo *memo, const CacheContents *contents) {
    Entry entry;
    int count = 0;
    for (int i = 0; i < contents->blocks.count; i++)
        for (Reader in = {contents->blocks.items[i]}; read_entry(&in, &entry);) count++;
    ARRAY_RESERVE(memo->arena, &memo->entries, count);
    hash_index_reserve(memo->arena, &memo->index, count);
    for (int i = 0; i < contents->blocks.count; i++) {
        memo->old_size += contents->blocks.items[i].size;
        for (Reader in = {contents->blocks.items[i]}; read_entry(&in, &entry);) {
            Entry *earlier = entry_of(memo, entry.key);
            if (earlier) {
                *earlier = entry;
                continue;
            }
            hash_index_add(memo->arena, &memo->index, entry.key, memo->entries.count);
            ARRAY_PUSH(memo->arena, &memo->entries, entry);
        }
    }
}

/* What follows a damaged block could never be read, so the file is cut there before anything is added. */
static void wake(Memo *memo, Arena *scratch, bool reads) {
    memo->file.key = digest_number(memo->file.key, memo->context(memo->owner));
    CacheContents contents = reads ? cache_read(memo->arena, memo->pool, memo->file) : (CacheContents){0};
    if (reads) index_entries(memo, &contents);
    memo->old_blocks = contents.blocks.count;
    memo->has_failed =
        !contents.is_whole && !cache_write(scratch, memo->file, contents.blocks.items, contents.blocks.count);
    atomic_store(&memo->is_awake, true);
}

Memo *memo_open(Arena *arena, Pool *pool, const Cache *cache, const char *name, MemoContext *context,
                const void *owner) {
    if (!cache || cache->use == CACHE_OFF) return NULL;
    Memo *memo = ARENA_NEW(arena, Memo, 1);
    memo->arena = arena_create_child(arena);
    memo->pool = pool;
    memo->cache = *cache;
    memo->file =
        cache_file(arena, cache, cache->use == CACHE_KEEPS ? name : text_format(arena, "%s.part", name), 0);
    memo->context = context;
    memo->owner = owner;
    double now = system_seconds();
    memo->wakes_at = now + cache->long_run_seconds;
    atomic_init(&memo->is_awake, false);
    atomic_flag_clear(&memo->is_writing);
    memo->desks = ARENA_NEW(arena, Desk, pool_size(pool));
    for (int i = 0; i < pool_size(pool); i++)
        memo->desks[i] = (Desk){{.arena = arena_create_child(memo->arena)}, now};
    if (cache->use == CACHE_KEEPS || file_exists(memo->file.path)) wake(memo, memo->arena, true);
    return memo;
}

bool memo_is_awake(Memo *memo, Worker *worker) {
    if (!memo) return false;
    if (!atomic_load(&memo->is_awake) && system_seconds() >= memo->wakes_at &&
        !atomic_flag_test_and_set(&memo->is_writing)) {
        if (!atomic_load(&memo->is_awake)) wake(memo, worker->scratch, false);
        atomic_flag_clear(&memo->is_writing);
    }
    return atomic_load(&memo->is_awake);
}

bool memo_find(Memo *memo, uint64_t key, Bytes *result) {
    Entry *entry = entry_of(memo, key);
    if (!entry) return false;
    entry->is_used = true;
    *result = entry->result;
    return true;
}

/* A thread that finds the file in use goes on with its work, and tries again later. */
static void save_block(Memo *memo, Desk *desk, Arena *scratch) {
    if (!desk->block.bytes.count || atomic_flag_test_and_set(&memo->is_writing)) return;
    Bytes block = bytes_of(&desk->block.bytes);
    if (!memo->has_failed && memo->old_size + memo->new_size < MAX_BYTES) {
        memo->has_failed = !cache_append(scratch, memo->file, block);
        memo->new_size += block.size;
    }
    atomic_flag_clear(&memo->is_writing);
    desk->block.bytes.count = 0;
    desk->saved_at = system_seconds();
}

void memo_keep(Memo *memo, Worker *worker, uint64_t key, Bytes result) {
    Desk *desk = &memo->desks[worker->index];
    if (result.size > MAX_BYTES / 4) return;
    /* While a slow disk holds the file, results are let go rather than piled up. */
    if (desk->block.bytes.count < MAX_WAITING_BYTES) write_entry(&desk->block, key, result);
    if (desk->block.bytes.count >= BLOCK_BYTES || system_seconds() - desk->saved_at >= SAVE_SECONDS)
        save_block(memo, desk, worker->scratch);
}

/* Reading what is of no use must not come to cost more than writing the rest anew. */
static void drop_unused(Memo *memo) {
    size_t used = 0;
    for (int i = 0; i < memo->entries.count; i++)
        if (memo->entries.items[i].is_used) used += ENTRY_HEADER_SIZE + memo->entries.items[i].result.size;
    if (memo->old_size - used <= used + memo->new_size) return;
    ARRAY(Bytes) blocks = {0};
    Writer out = {.arena = memo->arena};
    ARRAY_RESERVE(memo->arena, &out.bytes, used + (size_t)ALIGNMENT * (size_t)memo->entries.count);
    int start = 0;
    for (int i = 0; i < memo->entries.count; i++) {
        const Entry *entry = &memo->entries.items[i];
        if (entry->is_used) write_entry(&out, entry->key, entry->result);
        if (out.bytes.count - start < (i + 1 < memo->entries.count ? BLOCK_BYTES : 1)) continue;
        ARRAY_PUSH(memo->arena, &blocks, (Bytes){out.bytes.items + start, (size_t)(out.bytes.count - start)});
        start = out.bytes.count;
    }
    CacheContents now = cache_read(memo->arena, memo->pool, memo->file);
    for (int i = memo->old_blocks; i < now.blocks.count; i++)
        ARRAY_PUSH(memo->arena, &blocks, now.blocks.items[i]);
    memo->has_failed = !cache_write(memo->arena, memo->file, blocks.items, blocks.count);
}

void memo_close(Memo *memo, bool is_finished, Diag *diag) {
    if (!memo) return;
    bool is_awake = atomic_load(&memo->is_awake);
    int found = 0;
    for (int i = 0; i < memo->entries.count; i++) found += memo->entries.items[i].is_used;
    if (found) diag_info(diag, MEMO_REPORT "%d results", found);
    if (is_awake && is_finished && memo->cache.use == CACHE_RESUMES) {
        cache_discard(memo->file);
    } else if (is_awake) {
        for (int i = 0; i < pool_size(memo->pool); i++) save_block(memo, &memo->desks[i], memo->arena);
        if (is_finished && !memo->has_failed) drop_unused(memo);
        if (memo->has_failed) cache_note_unwritable(memo->file, diag);
    }
    arena_destroy(memo->arena);
}
