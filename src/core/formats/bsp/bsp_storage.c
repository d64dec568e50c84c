/* The directories of a .bsp file. Other tools order the lumps as they like, leave notes between them, add
 * directories and append archives. All of that is noted as the lumps are found, for the writer to put back.
 */
#include "bsp_storage.h"

enum { ENTRY_SIZE = 8, BSPX_ENTRY_SIZE = BSPX_NAME_SIZE + ENTRY_SIZE };

BspStorage bsp_usual_storage(BspFormatId format) {
    const BspLumps *lumps = bsp_format(format)->lumps;
    BspStorage storage = {format, .lump_count = lumps->count};
    for (int i = 0; i < MAX_LUMPS; i++)
        storage.order[i] = lumps->write_order && i < lumps->count ? lumps->write_order[i] : i;
    return storage;
}

int bsp_entry_offset(const BspStorage *storage, int lump) {
    const BspFormat *format = bsp_format(storage->format);
    if (lump >= format->lumps->count) return XASH_START + 8 + ENTRY_SIZE * (lump - format->lumps->count);
    return bsp_directory_entry(format, storage->planes_first && lump <= LUMP_PLANES ? 1 - lump : lump);
}

int bsp_header_size(const BspStorage *storage) {
    return bsp_entry_offset(storage, storage->lump_count - 1) + ENTRY_SIZE;
}

typedef struct {
    size_t start, end;
} Span;

static Reader reader_at(Bytes file, size_t at) {
    Reader in = {.bytes = file};
    read_bytes(&in, at);
    return in;
}

static Bytes bytes_in(Bytes file, Span span) {
    return span.end > span.start ? (Bytes){file.data + span.start, span.end - span.start} : (Bytes){0};
}

/* No engine follows the offset of an empty lump, so that may be anything. */
static bool read_span(Reader *in, Span *span) {
    size_t start = read_u32(in), size = read_u32(in);
    bool is_inside = !in->overrun && start <= in->bytes.size && size <= in->bytes.size - start;
    *span = is_inside ? (Span){start, start + size} : (Span){0};
    return is_inside || (!size && !in->overrun);
}

static bool holds_entities(Bytes file, int entry) {
    static const char key[] = "\"classname\"";
    Reader in = reader_at(file, (size_t)entry);
    Span span;
    read_span(&in, &span);
    for (size_t at = span.start; at + strlen(key) <= span.end; at++)
        if (!memcmp(file.data + at, key, strlen(key))) return true;
    return false;
}

static void recognise_dialect(Bytes file, BspStorage *storage) {
    Reader in = reader_at(file, XASH_START);
    bool has_magic = read_u32(&in) == XASH_MAGIC;
    if (has_magic && read_u32(&in) == XASH_VERSION) storage->lump_count = MAX_LUMPS;
    storage->planes_first = !holds_entities(file, bsp_entry_offset(storage, LUMP_ENTITIES)) &&
                            holds_entities(file, bsp_entry_offset(storage, LUMP_PLANES));
}

static size_t padded(size_t offset) { return (offset + 3) / 4 * 4; }

/* Nothing, if it is only the padding after a lump. */
static Bytes keep_gap(Arena *arena, Bytes file, Span gap) {
    if (gap.end <= padded(gap.start)) return (Bytes){0};
    while (gap.start % 4 && !file.data[gap.start]) gap.start++;
    return bytes_kept(arena, bytes_in(file, gap));
}

static int compare_lumps(const void *left, const void *right, const void *context) {
    const Span *spans = context, a = spans[*(const int *)left], b = spans[*(const int *)right];
    if (a.start != b.start) return a.start < b.start ? -1 : 1;
    return (a.end > b.end) - (a.end < b.end);
}

/* Returns where the last lump ends. */
static size_t note_order(Arena *arena, Bytes file, Span *spans, BspStorage *storage) {
    size_t at = (size_t)bsp_header_size(storage), end = at;
    for (int i = 0; i < storage->lump_count; i++)
        if (spans[i].end > end) end = spans[i].end;
    for (int i = 0; i < storage->lump_count; i++)
        if (spans[i].end < at) spans[i] = (Span){end, end};
    array_sort(arena, storage->order, storage->lump_count, sizeof *storage->order, compare_lumps, spans);
    for (int i = 0; i < storage->lump_count; i++) {
        Span span = spans[storage->order[i]];
        storage->gaps[storage->order[i]] = keep_gap(arena, file, (Span){at, span.start});
        if (span.end > at) at = span.end;
    }
    return end;
}

static void warn_of_lost_lump(Diag *diag, const char *path, const char *name) {
    diag_warning(diag, source_file(path), "damaged-bsp",
                 "the file ends before its lump %s does, so that is left out; get a whole copy of the map",
                 name);
}

/* The BSPX directory follows the other lumps. Returns where it and its lumps end. */
static size_t read_extras(Arena *arena, Bytes file, const char *path, size_t end, Bsp *bsp, Diag *diag) {
    Reader in = reader_at(file, padded(end));
    Bytes magic = read_bytes(&in, 4);
    uint32_t count = read_u32(&in);
    if (in.overrun || memcmp(magic.data, "BSPX", 4) != 0) return end;
    if (count > (file.size - in.at) / BSPX_ENTRY_SIZE) {
        warn_of_lost_lump(diag, path, "BSPX");
        return end;
    }
    for (end = in.at + (size_t)count * BSPX_ENTRY_SIZE; count; count--) {
        BspxLump lump = {0};
        Span span;
        read_whole_name(&in, lump.name, BSPX_NAME_SIZE);
        if (!read_span(&in, &span)) {
            warn_of_lost_lump(diag, path, lump.name);
            continue;
        }
        lump.data = bytes_kept(arena, bytes_in(file, span));
        ARRAY_PUSH(arena, &bsp->extras, lump);
        if (span.end > end) end = span.end;
    }
    return end;
}

bool bsp_find_lumps(Arena *arena, Bytes file, const char *path, BspStorage *storage, Bytes lumps[MAX_LUMPS],
                    Bsp *bsp, Diag *diag) {
    int needed = storage->lump_count;
    if (bsp_format(storage->format)->has_dialects) recognise_dialect(file, storage);
    if (file.size < (size_t)bsp_header_size(storage)) return false;
    Span spans[MAX_LUMPS];
    for (int i = 0; i < storage->lump_count; i++) {
        Reader in = reader_at(file, (size_t)bsp_entry_offset(storage, i));
        bool is_whole = read_span(&in, &spans[i]);
        lumps[i] = bytes_in(file, spans[i]);
        if (!is_whole && i < needed) return false;
        if (!is_whole) warn_of_lost_lump(diag, path, text_format(arena, "XASH %d", i - needed));
        if (i >= needed) bsp->xash_lumps[i - needed] = bytes_kept(arena, lumps[i]);
    }
    size_t end = read_extras(arena, file, path, note_order(arena, file, spans, storage), bsp, diag);
    storage->tail = keep_gap(arena, file, (Span){end, file.size});
    return true;
}
