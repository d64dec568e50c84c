/* A file is the magic, a u32 version, the tool's version as text and the u64 key. A block is its u64 size,
 * its u64 checksum, its bytes, and zeros up to a multiple of 8. */
#include "cache.h"
#include "core/base/system/system.h"
#include "core/options/option_rows.h"
#include "mapcore/file.h"

enum {
    CACHE_VERSION = 1,
    TOOL_VERSION_SIZE = 20,
    BLOCK_HEADER_SIZE = 16,
    ALIGNMENT = 8,
    LONG_RUN_SECONDS = 5
};

static uint64_t digest_flags(const Tool *tool, const char *idle_flags) {
    uint64_t digest = 0;
    for (int i = 0; i < tool->arguments.flags.count; i++) {
        Flag flag = tool->arguments.flags.items[i];
        if (!options_have(tool->command->options, flag.name) || option_is_named(idle_flags, flag.name))
            continue;
        digest = digest_number(digest_text(digest, flag.name), (uint64_t)flag.value_count);
        for (int k = 0; k < flag.value_count; k++) digest = digest_text(digest, flag.values[k]);
    }
    return digest;
}

/* Two builds of one version may give different results. */
static uint64_t digest_program(const Tool *tool) {
    const char *name = tool->command->name;
    uint64_t stamp = file_stamp(
        path_join(tool->arena, tool->program_folder, text_format(tool->arena, "%s" PROGRAM_SUFFIX, name)));
    return digest_text(digest_number(stamp, sizeof(void *)), name);
}

Cache cache_of_tool(const Tool *tool, const char *idle_flags) {
    bool is_off = options_position(&tool->arguments, "noincremental");
    return (Cache){.use = tool->incremental ? CACHE_KEEPS
                          : is_off          ? CACHE_OFF
                                            : CACHE_RESUMES,
                   .folder = text_format(tool->arena, "%s.cache", tool->destination),
                   .program = digest_program(tool),
                   .flags = digest_flags(tool, idle_flags),
                   .long_run_seconds = LONG_RUN_SECONDS};
}

CacheFile cache_file(Arena *arena, const Cache *cache, const char *name, uint64_t key) {
    return (CacheFile){cache->folder, text_format(arena, "%s/%s", cache->folder, name),
                       digest_number(cache->program, key)};
}

static Bytes file_header(Arena *arena, uint64_t key) {
    Writer out = {.arena = arena};
    write_text(&out, CACHE_MAGIC);
    write_32(&out, CACHE_VERSION);
    write_name(&out, MAPTOOLS_VERSION, TOOL_VERSION_SIZE);
    write_unsigned(&out, key, 8);
    return bytes_of(&out.bytes);
}

static size_t padding_after(size_t size) { return (0 - size) % ALIGNMENT; }

typedef struct {
    int64_t offset, size;
    uint64_t checksum;
    Bytes bytes;
    bool is_sound;
} Block;

typedef struct {
    CacheFile file;
    ARRAY(Block) blocks;
    Arena **arenas;
} Loading;

static void load_block(void *context, int index, Worker *worker) {
    const Loading *loading = context;
    Block *block = &loading->blocks.items[index];
    block->bytes =
        file_read_range(loading->arenas[worker->index], loading->file.path, block->offset, block->size);
    block->is_sound =
        digest_bytes(loading->file.key, block->bytes.data, block->bytes.size) == block->checksum;
}

/* Returns whether they end where the file does. */
static bool find_blocks(Arena *arena, Loading *loading, int64_t at) {
    int64_t end = file_size(loading->file.path);
    while (at < end) {
        Reader in = {file_read_range(arena, loading->file.path, at, BLOCK_HEADER_SIZE)};
        uint64_t size = read_unsigned(&in, 8);
        Block block = {at + BLOCK_HEADER_SIZE, (int64_t)(size & INT32_MAX), read_unsigned(&in, 8)};
        at = block.offset + block.size + (int64_t)padding_after((size_t)block.size);
        if (in.overrun || size > INT32_MAX || at > end) return false;
        ARRAY_PUSH(arena, &loading->blocks, block);
    }
    return true;
}

CacheContents cache_read(Arena *arena, Pool *pool, CacheFile file) {
    CacheContents contents = {0};
    Bytes expected = file_header(arena, file.key),
          header = file_read_range(arena, file.path, 0, (int64_t)expected.size);
    if (header.size != expected.size || memcmp(header.data, expected.data, expected.size) != 0)
        return contents;
    Loading loading = {file, .arenas = pool_arenas(pool, arena)};
    bool ends_well = find_blocks(arena, &loading, (int64_t)expected.size);
    pool_for(pool, NULL, loading.blocks.count, load_block, &loading);
    for (int i = 0; i < loading.blocks.count && loading.blocks.items[i].is_sound; i++)
        ARRAY_PUSH(arena, &contents.blocks, loading.blocks.items[i].bytes);
    contents.is_whole = ends_well && contents.blocks.count == loading.blocks.count;
    return contents;
}

enum { BLOCK_PIECES = 3 };

static void frame_block(Arena *arena, uint64_t key, Bytes block, Bytes pieces[BLOCK_PIECES]) {
    static const uint8_t zeros[ALIGNMENT] = {0};
    Writer head = {.arena = arena};
    write_unsigned(&head, block.size, 8);
    write_unsigned(&head, digest_bytes(key, block.data, block.size), 8);
    pieces[0] = bytes_of(&head.bytes);
    pieces[1] = block;
    pieces[2] = (Bytes){zeros, padding_after(block.size)};
}

bool cache_write(Arena *scratch, CacheFile file, const Bytes *blocks, int count) {
    Bytes *pieces = ARENA_RAW(scratch, Bytes, 1 + BLOCK_PIECES * count);
    pieces[0] = file_header(scratch, file.key);
    for (int i = 0; i < count; i++) frame_block(scratch, file.key, blocks[i], &pieces[1 + BLOCK_PIECES * i]);
    file_discard(file.path); /* some file systems wait for the disk when a file replaces another */
    return folder_provide(file.folder) && file_save(scratch, file.path, pieces, 1 + BLOCK_PIECES * count);
}

bool cache_append(Arena *scratch, CacheFile file, Bytes block) {
    Bytes pieces[BLOCK_PIECES];
    frame_block(scratch, file.key, block, pieces);
    return file_append(file.path, pieces, BLOCK_PIECES);
}

void cache_discard(CacheFile file) {
    file_discard(file.path);
    folder_discard(file.folder);
}

void cache_note_unwritable(CacheFile file, Diag *diag) {
    diag_note(diag, source_file(file.path), "unwritable-cache",
              "cannot write this cache, so the next run starts afresh; check that its folder is writable and "
              "has room, or give -noincremental");
}

/* A compile lists a whole folder only to find these. Its own files come and go there with each run. */
static bool is_archive(const char *name) {
    return text_contains_nocase(name, ".pk3") || text_contains_nocase(name, ".dpk");
}

uint64_t file_use_repeat(Arena *scratch, const FileUse *use) {
    if (use->kind == FILE_TESTED) return digest_text(0, file_exists(use->path) ? use->path : "");
    if (use->kind == FILE_SOUGHT) {
        const char *found = file_find(scratch, use->path);
        return digest_text(0, found ? found : "");
    }
    if (use->kind != FILE_LISTED) return file_stamp(use->path);
    TextArray names = file_list(scratch, use->path, use->detail);
    uint64_t digest = names.count > 0;
    for (int i = 0; i < names.count; i++)
        if (*use->detail || is_archive(names.items[i])) digest = digest_text(digest, names.items[i]);
    return digest;
}

void write_sized(Writer *out, Bytes bytes) {
    write_32(out, (int64_t)bytes.size);
    write_bytes(out, bytes);
}

Bytes read_sized(Reader *in) { return read_bytes(in, read_u32(in)); }

void write_sized_text(Writer *out, const char *text) {
    write_sized(out, (Bytes){(const uint8_t *)text, strlen(text) + 1});
}

const char *read_sized_text(Reader *in) {
    Bytes text = read_sized(in);
    in->overrun |= !text.size || text.data[text.size - 1];
    return in->overrun ? "" : (const char *)text.data;
}

void read_raw(Reader *in, void *data, size_t size) {
    Bytes bytes = read_bytes(in, size);
    if (bytes.size)
        memcpy(data, bytes.data, size);
    else if (size)
        memset(data, 0, size);
}
