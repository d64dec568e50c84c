/* The file is a magic with the version, the fields in their order, and a checksum of all that. */
#include "provenance.h"
#include "cli/tool.h"
#include "core/cache/cache.h"
#include "core/formats/bsp/bsp_entities.h"
#include "map_files.h"

#define PROVENANCE_MAGIC "maptools provenance 2\n"

enum { PIECE_BYTES = 1 << 16 };

/* A piece at a time, as fresh memory for a large source would cost more than the hash. */
static uint64_t hash_range(Arena *scratch, uint64_t hash, const char *path, int64_t at, int64_t size) {
    for (int64_t end = at + size; at < end; at += PIECE_BYTES) {
        ArenaMark mark = arena_mark(scratch);
        Bytes piece = file_read_range(scratch, path, at, end - at < PIECE_BYTES ? end - at : PIECE_BYTES);
        hash = hash_add_bytes(hash, piece.data, piece.size);
        arena_rewind(scratch, mark);
        if (!piece.size) break;
    }
    return hash;
}

typedef struct {
    const char *path;
    Arena *scratch; /* where there are no workers */
    uint64_t *hashes;
} SourcePieces;

static void hash_piece(void *context, int first, int end, Worker *worker) {
    const SourcePieces *pieces = context;
    pieces->hashes[first / PIECE_BYTES] =
        hash_range(worker ? worker->scratch : pieces->scratch, 1, pieces->path, first, end - first);
}

static uint64_t hash_source_file(Arena *scratch, Pool *pool, const char *path) {
    int size = (int)clamp_to((double)file_size(path), 0, INT32_MAX - PIECE_BYTES),
        count = range_count(size, PIECE_BYTES);
    SourcePieces pieces = {path, scratch, ARENA_RAW(scratch, uint64_t, count)};
    worker_for_ranges(pool_owner(pool), size, PIECE_BYTES, hash_piece, &pieces);
    return hash_add_bytes(1, pieces.hashes, (size_t)count * sizeof(uint64_t));
}

/* The vertices and nodes; in IBSP, whose vertices hold light, the planes and nodes. */
uint64_t provenance_geometry(Arena *scratch, const char *stem) {
    enum { HEADER_BYTES = 64 };
    static const size_t entries[2][2] = {{4 + 8 * 3, 4 + 8 * 5}, {8 + 8 * 2, 8 + 8 * 3}};
    const char *path = map_file(scratch, stem, ".bsp");
    Bytes header = file_read_range(scratch, path, 0, HEADER_BYTES);
    if (header.size < HEADER_BYTES) return 0;
    uint64_t hash = GEOMETRY_OF_NO_TREE;
    for (int i = 0; i < 2; i++) {
        Reader in = {header, entries[memcmp(header.data, "IBSP", 4) == 0][i]};
        uint32_t offset = read_u32(&in), size = read_u32(&in);
        hash = hash_range(scratch, hash, path, offset, size);
    }
    return hash;
}

static const char *read_path(Arena *arena, Reader *in, const char *folder) {
    const char *way = read_sized_text(in);
    return *way ? file_at_way(arena, folder, way) : NULL;
}

Provenance provenance_read(Arena *arena, const char *path) {
    Reader in = {0};
    if (!file_load(arena, path, &in.bytes) || !text_starts((const char *)in.bytes.data, PROVENANCE_MAGIC))
        return (Provenance){0};
    const char *folder = path_folder(arena, path);
    in.at = strlen(PROVENANCE_MAGIC);
    Provenance read = {.progress = (Progress)(read_u8(&in) % (PROGRESS_BUILT + 1))};
    read.is_in_mapvis = read_u8(&in);
    read.geometry = read_unsigned(&in, 8);
    for (uint32_t count = read_u32(&in); count && !in.overrun; count--) {
        SourceFile source = {.path = read_path(arena, &in, folder)};
        source.hash = read_unsigned(&in, 8);
        in.overrun |= !source.path;
        ARRAY_PUSH(arena, &read.sources, source);
    }
    read.home = read_path(arena, &in, folder);
    read.passed = read_path(arena, &in, folder);
    read.original = read_path(arena, &in, folder);
    read.original_stamp = read_unsigned(&in, 8);
    for (uint32_t count = read_u32(&in); count && !in.overrun; count--) {
        StageMessage kept = {read_u8(&in)};
        kept.message = read_message(arena, &in);
        ARRAY_PUSH(arena, &read.messages, kept);
    }
    uint64_t checksum = in.overrun ? 0 : hash_add_bytes(0, in.bytes.data, in.at);
    return read_unsigned(&in, 8) == checksum && !in.overrun ? read : (Provenance){0};
}

Provenance provenance_of(Arena *arena, const char *stem) {
    static const char *const endings[] = {PROVENANCE_ENDING, PROVENANCE_IN_CACHE};
    for (size_t i = 0; i < COUNT_OF(endings); i++) {
        Provenance read = provenance_read(arena, map_file(arena, stem, endings[i]));
        if (read.progress &&
            (read.progress < PROGRESS_LEAKS || read.geometry == provenance_geometry(arena, stem)))
            return read;
    }
    return (Provenance){0};
}

static void write_path(Writer *out, const char *folder, const char *path) {
    write_sized_text(out, path ? file_way_from(out->arena, folder, path) : "");
}

Bytes provenance_encode(Arena *arena, const Provenance *provenance, const char *path) {
    const char *folder = path_folder(arena, path);
    Writer out = {.arena = arena};
    write_text(&out, PROVENANCE_MAGIC);
    write_8(&out, provenance->progress);
    write_8(&out, provenance->is_in_mapvis);
    write_unsigned(&out, provenance->geometry, 8);
    write_32(&out, provenance->sources.count);
    for (int i = 0; i < provenance->sources.count; i++) {
        write_path(&out, folder, provenance->sources.items[i].path);
        write_unsigned(&out, provenance->sources.items[i].hash, 8);
    }
    write_path(&out, folder, provenance->home);
    write_path(&out, folder, provenance->passed);
    write_path(&out, folder, provenance->original);
    write_unsigned(&out, provenance->original_stamp, 8);
    write_32(&out, provenance->messages.count);
    for (int i = 0; i < provenance->messages.count; i++) {
        write_8(&out, provenance->messages.items[i].stage);
        write_message(&out, &provenance->messages.items[i].message);
    }
    write_unsigned(&out, hash_add_bytes(0, out.bytes.items, (size_t)out.bytes.count), 8);
    return bytes_of(&out.bytes);
}

/* One that was saved again after it was read gets a hash that no contents have. */
void provenance_take_sources(Arena *arena, Pool *pool, Provenance *provenance, const FileUses *uses) {
    Entity seen = {0}; /* as a set of names */
    provenance->sources.count = 0;
    for (int i = 0; i < uses->count; i++) {
        const FileUse *use = &uses->items[i];
        if (use->kind != FILE_READ || !is_source_name(use->path) || entity_has(&seen, use->path)) continue;
        entity_set(arena, &seen, use->path, "1");
        uint64_t hash = hash_source_file(arena, pool, use->path);
        ARRAY_PUSH(arena, &provenance->sources,
                   (SourceFile){use->path, file_stamp(use->path) == use->stamp ? hash : 0});
    }
}

const char *provenance_changed_source(Arena *scratch, Pool *pool, const Provenance *provenance) {
    for (int i = 0; i < provenance->sources.count; i++) {
        SourceFile source = provenance->sources.items[i];
        if (file_exists(source.path) && hash_source_file(scratch, pool, source.path) != source.hash)
            return source.path;
    }
    return NULL;
}

bool provenance_has_source(Arena *scratch, const Provenance *provenance, const char *stem) {
    const char *path = provenance->sources.count ? provenance->sources.items[0].path : NULL;
    const char *other = path ? map_file(scratch, stem, strrchr(path, '.') ? strrchr(path, '.') : "") : NULL;
    const char *found = other ? file_find(scratch, other) : NULL;
    return path && file_is_same(scratch, path, found ? found : other);
}

static Bytes entities_at(Arena *scratch, const char *stem) {
    Bytes file, lump;
    return file_load(scratch, map_file(scratch, stem, ".bsp"), &file) && bsp_file_entities(file, &lump)
               ? lump
               : (Bytes){0};
}

bool provenance_is_copy(Arena *scratch, const char *stem, const char *original) {
    const char *known = provenance_of(scratch, stem).original;
    if (known && map_stems_are_same(scratch, known, original)) return true;
    if (provenance_geometry(scratch, stem) != provenance_geometry(scratch, original)) return false;
    Bytes one = entities_at(scratch, stem), other = entities_at(scratch, original);
    return one.size && bytes_equal(one, other);
}
