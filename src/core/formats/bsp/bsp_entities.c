/* In every format the entities are the first lump of the directory. What lies after them in the file moves,
 * so its offsets change, in that directory and in that of the BSPX lumps. */
#include "bsp_entities.h"
#include "bsp_storage.h"

enum { BSPX_HEADER_SIZE = 8, BSPX_ENTRY_SIZE = BSPX_NAME_SIZE + 8 };

typedef struct {
    int directory, lump_count;
    size_t header_size;
    size_t start, size, end;          /* of the entities; the end is after their padding */
    size_t extras_start, extras_size; /* of the BSPX directory */
} Places;

static size_t padded(size_t size) { return (size + 3) / 4 * 4; }

static bool find_places(Bytes file, Places *places) {
    BspFormatId id;
    *places = (Places){0};
    if (!bsp_recognise(file, &id)) return false;
    places->directory = bsp_directory_entry(bsp_format(id), 0);
    places->lump_count = bsp_format(id)->lumps->count;
    places->header_size = (size_t)places->directory + 8 * (size_t)places->lump_count;
    Reader in = {file};
    read_bytes(&in, (size_t)places->directory);
    for (int i = 0; i < places->lump_count; i++) {
        size_t start = read_u32(&in), size = read_u32(&in);
        if (in.overrun || start > file.size || size > file.size - start) return false;
        if (!i) places->start = start, places->size = size, places->end = padded(start + size);
        if (i && size && start < places->end && start + size > places->start) return false;
        if (padded(start + size) > places->extras_start) places->extras_start = padded(start + size);
    }
    if (!places->size || places->start < places->header_size || places->end > file.size) return false;
    in.at = places->header_size;
    if (read_u32(&in) == XASH_MAGIC) return false;
    if (places->extras_start > file.size) places->extras_start = file.size;
    in.at = places->extras_start;
    Bytes magic = read_bytes(&in, 4);
    uint32_t count = read_u32(&in);
    if (in.overrun || memcmp(magic.data, "BSPX", 4) != 0) return true;
    places->extras_size = BSPX_HEADER_SIZE + (size_t)count * BSPX_ENTRY_SIZE;
    return count <= (file.size - in.at) / BSPX_ENTRY_SIZE;
}

bool bsp_file_entities(Bytes file, Bytes *lump) {
    Places places;
    return find_places(file, &places) && bytes_slice(file, (int64_t)places.start, (int64_t)places.size, lump);
}

static void move_offset(Writer *table, int at, const Places *places, int64_t growth) {
    uint32_t offset = read_u32(&(Reader){bytes_of(&table->bytes), (size_t)at});
    if (offset >= places->end) write_32_at(table, at, offset + growth);
}

void bsp_file_with_entities(Arena *arena, Bytes file, const char *text, Bytes pieces[BSP_FILE_PIECES]) {
    static const uint8_t zeros[4] = {0};
    Places places;
    find_places(file, &places);
    size_t size = strlen(text) + 1, end = padded(places.start + size),
           extras_end = places.extras_start + places.extras_size;
    int64_t growth = (int64_t)end - (int64_t)places.end;
    Writer header = {.arena = arena}, extras = {.arena = arena};
    write_bytes(&header, (Bytes){file.data, places.header_size});
    write_32_at(&header, places.directory + 4, (int64_t)size);
    for (int i = 1; i < places.lump_count; i++)
        move_offset(&header, places.directory + 8 * i, &places, growth);
    write_bytes(&extras, (Bytes){file.data + places.extras_start, places.extras_size});
    for (int at = BSPX_HEADER_SIZE; at < extras.bytes.count; at += BSPX_ENTRY_SIZE)
        move_offset(&extras, at + BSPX_NAME_SIZE, &places, growth);
    pieces[0] = bytes_of(&header.bytes);
    pieces[1] = (Bytes){file.data + places.header_size, places.start - places.header_size};
    pieces[2] = (Bytes){(const uint8_t *)text, size};
    pieces[3] = (Bytes){zeros, end - places.start - size};
    pieces[4] = (Bytes){file.data + places.end, places.extras_start - places.end};
    pieces[5] = bytes_of(&extras.bytes);
    pieces[6] = (Bytes){file.data + extras_end, file.size - extras_end};
}
