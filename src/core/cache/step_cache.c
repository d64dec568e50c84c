/* A block is a row of entries: a u64 key, a u64 size, the result, and zeros up to a multiple of 8. Of two
 * with one key, the later counts. Each thread fills a block of its own. */
#include "step_cache.h"
#include "core/base/each.h"
#include "core/base/system/system.h"
#include "core/options/option_rows.h"
#include "mapcore/file.h"
#include "mapcore/hash.h"
#include <assert.h>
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
} PendingBlock;

struct StepCache {
    Arena *arena;
    Pool *pool;
    Cache cache;
    CacheFile file;
    CodeInput *code_shared;
    const void *shared;
    double enables_at;
    atomic_bool is_enabled;

    ARRAY(Entry) entries; /* those of earlier runs */
    HashIndex index;
    int old_blocks;
    PendingBlock *pending; /* by worker */

    atomic_flag is_writing; /* guards the file, and what follows */
    size_t old_size, new_size;
    bool has_failed;
};

static Entry *entry_of(const StepCache *steps, uint64_t key) {
    for (HashSearch search = hash_search(&steps->index, key); hash_next(&search);)
        if (steps->entries.items[search.value].key == key) return &steps->entries.items[search.value];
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

static void index_entries(StepCache *steps, const CacheContents *contents) {
    Entry entry;
    int count = 0;
    for (int i = 0; i < contents->blocks.count; i++)
        for (Reader in = {contents->blocks.items[i]}; read_entry(&in, &entry);) count++;
    ARRAY_RESERVE(steps->arena, &steps->entries, count);
    hash_index_reserve(steps->arena, &steps->index, count);
    for (int i = 0; i < contents->blocks.count; i++) {
        steps->old_size += contents->blocks.items[i].size;
        for (Reader in = {contents->blocks.items[i]}; read_entry(&in, &entry);) {
            Entry *earlier = entry_of(steps, entry.key);
            if (earlier) {
                *earlier = entry;
                continue;
            }
            hash_index_add(steps->arena, &steps->index, entry.key, steps->entries.count);
            ARRAY_PUSH(steps->arena, &steps->entries, entry);
        }
    }
}

/* What follows a damaged block could never be read, so the file is cut there before anything is added. */
static void enable(StepCache *steps, Arena *scratch, bool reads) {
    steps->file.key = hash_add_number(steps->file.key, cache_hash(steps->code_shared, steps->shared));
    CacheContents contents = reads ? cache_read(steps->arena, steps->pool, steps->file) : (CacheContents){0};
    if (reads) index_entries(steps, &contents);
    steps->old_blocks = contents.blocks.count;
    steps->has_failed = !contents.is_whole &&
                        !cache_write(scratch, steps->file, contents.blocks.items, contents.blocks.count);
    atomic_store(&steps->is_enabled, true);
}

StepCache *step_cache_open(Arena *arena, Pool *pool, const Cache *cache, const char *name,
                           CodeInput *code_shared, const void *shared) {
    if (!cache || cache->use == CACHE_OFF) return NULL;
    StepCache *steps = ARENA_NEW(arena, StepCache, 1);
    steps->arena = arena_create_child(arena);
    steps->pool = pool;
    steps->cache = *cache;
    steps->file =
        cache_file(arena, cache, cache->use == CACHE_KEEPS ? name : text_format(arena, "%s.part", name), 0);
    steps->code_shared = code_shared;
    steps->shared = shared;
    double now = system_seconds();
    steps->enables_at = now + cache->long_run_seconds;
    atomic_init(&steps->is_enabled, false);
    atomic_flag_clear(&steps->is_writing);
    steps->pending = ARENA_NEW(arena, PendingBlock, pool_size(pool));
    for (int i = 0; i < pool_size(pool); i++)
        steps->pending[i] = (PendingBlock){{.arena = arena_create_child(steps->arena)}, now};
    if (cache->use == CACHE_KEEPS || file_exists(steps->file.path)) enable(steps, steps->arena, true);
    return steps;
}

bool step_cache_is_enabled(StepCache *steps, Worker *worker) {
    if (!steps) return false;
    if (!atomic_load(&steps->is_enabled) && system_seconds() >= steps->enables_at &&
        !atomic_flag_test_and_set(&steps->is_writing)) {
        if (!atomic_load(&steps->is_enabled)) enable(steps, worker->scratch, false);
        atomic_flag_clear(&steps->is_writing);
    }
    return atomic_load(&steps->is_enabled);
}

bool step_cache_is_for_edits(const StepCache *steps) { return steps->cache.use == CACHE_KEEPS; }

bool step_cache_find(StepCache *steps, uint64_t key, Bytes *result) {
    Entry *entry = entry_of(steps, key);
    if (!entry) return false;
    entry->is_used = true;
    *result = entry->result;
    return true;
}

/* A thread that finds the file in use goes on with its work, and tries again later. */
static void save_block(StepCache *steps, PendingBlock *pending, Arena *scratch) {
    if (!pending->block.bytes.count || atomic_flag_test_and_set(&steps->is_writing)) return;
    Bytes block = bytes_of(&pending->block.bytes);
    if (!steps->has_failed && steps->old_size + steps->new_size < MAX_BYTES) {
        steps->has_failed = !cache_append(scratch, steps->file, block);
        steps->new_size += block.size;
    }
    atomic_flag_clear(&steps->is_writing);
    pending->block.bytes.count = 0;
    pending->saved_at = system_seconds();
}

void step_cache_keep(StepCache *steps, Worker *worker, uint64_t key, Bytes result) {
    PendingBlock *pending = &steps->pending[worker->index];
    if (result.size > MAX_BYTES / 4) return;
    /* While a slow disk holds the file, results are let go rather than piled up. */
    if (pending->block.bytes.count < MAX_WAITING_BYTES) write_entry(&pending->block, key, result);
    if (pending->block.bytes.count >= BLOCK_BYTES || system_seconds() - pending->saved_at >= SAVE_SECONDS)
        save_block(steps, pending, worker->scratch);
}

/* Reading what is of no use must not come to cost more than writing the rest anew. */
static void drop_unused(StepCache *steps) {
    size_t used = 0;
    for (int i = 0; i < steps->entries.count; i++)
        if (steps->entries.items[i].is_used) used += ENTRY_HEADER_SIZE + steps->entries.items[i].result.size;
    if (steps->old_size - used <= used + steps->new_size) return;
    ARRAY(Bytes) blocks = {0};
    Writer out = {.arena = steps->arena};
    ARRAY_RESERVE(steps->arena, &out.bytes, used + (size_t)ALIGNMENT * (size_t)steps->entries.count);
    int start = 0;
    for (int i = 0; i < steps->entries.count; i++) {
        const Entry *entry = &steps->entries.items[i];
        if (entry->is_used) write_entry(&out, entry->key, entry->result);
        if (out.bytes.count - start < (i + 1 < steps->entries.count ? BLOCK_BYTES : 1)) continue;
        ARRAY_PUSH(steps->arena, &blocks,
                   (Bytes){out.bytes.items + start, (size_t)(out.bytes.count - start)});
        start = out.bytes.count;
    }
    CacheContents now = cache_read(steps->arena, steps->pool, steps->file);
    for (int i = steps->old_blocks; i < now.blocks.count; i++)
        ARRAY_PUSH(steps->arena, &blocks, now.blocks.items[i]);
    steps->has_failed = !cache_write(steps->arena, steps->file, blocks.items, blocks.count);
}

void step_cache_close(StepCache *steps, bool is_finished, Diag *diag) {
    if (!steps) return;
    bool is_enabled = atomic_load(&steps->is_enabled);
    int found = 0;
    for (int i = 0; i < steps->entries.count; i++) found += steps->entries.items[i].is_used;
    if (found)
        diag_add(diag,
                 (Message){SEVERITY_INFO,
                           .body = text_format(steps->arena, "  taken from earlier runs: %d results", found),
                           .is_about_cache = true});
    if (is_enabled && is_finished && steps->cache.use == CACHE_RESUMES) {
        cache_discard(steps->file);
    } else if (is_enabled) {
        for (int i = 0; i < pool_size(steps->pool); i++) save_block(steps, &steps->pending[i], steps->arena);
        if (is_finished && !steps->has_failed) drop_unused(steps);
        if (steps->has_failed) cache_note_unwritable(steps->file, diag);
    }
    arena_destroy(steps->arena);
}

void cache_put(CacheCodec *codec, const void *data, size_t size) {
    assert(codec->mode != CACHE_READ);
    if (codec->mode == CACHE_HASH)
        codec->hash = hash_add_bytes(codec->hash, data, size);
    else
        write_raw(&codec->out, data, size);
}

void cache_put_text(CacheCodec *codec, const char *text) {
    cache_put(codec, text, text ? strlen(text) + 1 : 0);
}

void cache_code(CacheCodec *codec, void *data, size_t size) {
    if (codec->mode == CACHE_READ)
        read_raw(&codec->in, data, size);
    else
        cache_put(codec, data, size);
}

const void *cache_code_span(CacheCodec *codec, const void *data, size_t size) {
    uint8_t is_there = codec->mode != CACHE_READ && data;
    CACHE_CODE(codec, is_there);
    if (!is_there) return NULL;
    if (codec->mode == CACHE_READ) {
        read_bytes(&codec->in, (0 - codec->in.at) % ALIGNMENT);
        return read_bytes(&codec->in, size).data;
    }
    if (codec->mode == CACHE_WRITE) write_padding(&codec->out, ALIGNMENT);
    cache_put(codec, data, size);
    return data;
}

static void put_option(CacheCodec *codec, OptionKind kind, const void *field) {
    const TextArray *list = field;
    switch (kind) {
    case OPTION_SWITCH:
    case OPTION_OFF: cache_put(codec, field, sizeof(bool)); break;
    case OPTION_CONSTANT:
    case OPTION_INT:
    case OPTION_CHOICE: cache_put(codec, field, sizeof(int)); break;
    case OPTION_NUMBER: cache_put(codec, field, sizeof(double)); break;
    case OPTION_VECTOR: cache_put(codec, field, sizeof(Vec3)); break;
    case OPTION_TEXT: cache_put_text(codec, *(const char *const *)field); break;
    case OPTION_LIST:
        CACHE_PUT(codec, list->count);
        for (int i = 0; i < list->count; i++) cache_put_text(codec, list->items[i]);
        break;
    case OPTION_IGNORED: break;
    }
}

void cache_put_options(CacheCodec *codec, OptionSet set, const void *settings) {
    for (OptionRow row = {0}; option_next(set, &row);)
        put_option(codec, row.option->kind, (const char *)settings + row.group->offset + row.option->offset);
}

void cache_put_source(CacheCodec *codec, Source source) {
    const int numbers[] = {source.line, source.entity_plus_one, source.brush_plus_one};
    cache_put_text(codec, source.file);
    CACHE_PUT(codec, numbers);
}

void cache_put_entities(CacheCodec *codec, const Entities *entities) {
    CACHE_PUT(codec, entities->count);
    FOR_EACH (const Entity, entity, *entities) {
        cache_put_source(codec, entity->source);
        CACHE_PUT(codec, entity->pairs.count);
        FOR_EACH (const KeyValue, pair, entity->pairs) {
            cache_put_text(codec, pair->key);
            cache_put_text(codec, pair->value);
            CACHE_PUT(codec, pair->line);
        }
    }
}

uint64_t cache_hash(CodeInput *code, const void *input) {
    CacheCodec codec = {.mode = CACHE_HASH};
    code(&codec, input);
    return codec.hash;
}

uint64_t step_key(const Step *step, const void *input) {
    return hash_add_text(cache_hash(step->code_input, input), step->name);
}

bool step_find_result(StepCache *steps, Worker *worker, const Step *step, uint64_t key, const void *input,
                      void *result) {
    CacheCodec codec = {.mode = CACHE_READ};
    if (!step_cache_find(steps, key, &codec.in.bytes)) return false;
    step->code_result(&codec, worker, input, result);
    return !codec.in.overrun;
}

void step_keep_result(StepCache *steps, Worker *worker, const Step *step, uint64_t key, const void *input,
                      void *result) {
    CacheCodec codec = {.mode = CACHE_WRITE, .out.arena = worker->scratch};
    step->code_result(&codec, worker, input, result);
    step_cache_keep(steps, worker, key, bytes_of(&codec.out.bytes));
}

bool cache_run(StepCache *steps, Worker *worker, const Step *step, const void *input, void *result) {
    if (step_cache_is_enabled(steps, worker) &&
        step_find_result(steps, worker, step, step_key(step, input), input, result))
        return true;
    if (!step->run(worker, input, result)) return false;
    /* The step may have been so long that the cache has been enabled meanwhile. */
    if (step_cache_is_enabled(steps, worker))
        step_keep_result(steps, worker, step, step_key(step, input), input, result);
    return true;
}
