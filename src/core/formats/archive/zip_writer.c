/* A .zip is each file behind a header of its own, then a directory of them all. */
#include "zip_writer.h"
#include "deflate.h"
#include "mapcore/file.h"

enum { ZIP_VERSION = 20, NAMES_ARE_UTF8 = 1 << 11, STORED = 0, DEFLATED = 8, FIRST_OF_1980 = 1 << 5 | 1 };

enum { MADE_ON_UNIX = 3 << 8, PLAIN_FILE_MODE = 0100644 };

static void add_piece(ZipWriter *zip, Bytes piece) {
    ARRAY_PUSH(zip->directory.arena, &zip->pieces, piece);
    zip->size += (int64_t)piece.size;
}

/* A name in another encoding keeps its bytes, by which the engine will ask for it. */
static bool is_utf8(const char *name) {
    for (const uint8_t *at = (const uint8_t *)name; *at;) {
        int length = *at < 0x80 ? 1 : text_utf8_length(at);
        if (!length) return false;
        at += length;
    }
    return true;
}

void zip_writer_add(ZipWriter *zip, const char *name, Bytes contents) {
    Bytes packed = deflate_bytes(zip->directory.arena, contents);
    bool shrinks = packed.size < contents.size;
    Writer header = {.arena = zip->directory.arena};
    write_text(&header, "PK\3\4");
    write_16(&header, ZIP_VERSION);
    write_16(&header, is_utf8(name) ? NAMES_ARE_UTF8 : 0);
    write_16(&header, shrinks ? DEFLATED : STORED);
    write_16(&header, 0);
    write_16(&header, FIRST_OF_1980);
    write_32(&header, crc32_of(contents));
    write_32(&header, (int64_t)(shrinks ? packed : contents).size);
    write_32(&header, (int64_t)contents.size);
    write_16(&header, (int64_t)strlen(name));
    write_16(&header, 0);

    write_text(&zip->directory, "PK\1\2");
    write_16(&zip->directory, MADE_ON_UNIX | ZIP_VERSION); /* or unzip takes the names for DOS's */
    write_bytes(&zip->directory, (Bytes){header.bytes.items + 4, (size_t)header.bytes.count - 4});
    write_name(&zip->directory, "", 8); /* no comment, disk or DOS attributes */
    write_16(&zip->directory, PLAIN_FILE_MODE);
    write_32(&zip->directory, zip->size);
    write_text(&zip->directory, name);

    write_text(&header, name);
    add_piece(zip, bytes_of(&header.bytes));
    add_piece(zip, shrinks ? packed : contents);
    zip->count++;
}

bool zip_writer_finish(ZipWriter *zip, const char *path, Diag *diag) {
    Writer *out = &zip->directory;
    int directory_size = out->bytes.count;
    if (zip->size + directory_size > UINT32_MAX || zip->count > UINT16_MAX)
        return diag_fail(diag, FAILURE_LIMIT, source_file(path), "format-limit",
                         "a plain .zip holds at most 4 GiB and 65,535 files; pack fewer");
    write_text(out, "PK\5\6");
    write_32(out, 0);
    for (int i = 0; i < 2; i++) write_16(out, zip->count);
    write_32(out, directory_size);
    write_32(out, zip->size);
    write_16(out, 0);
    add_piece(zip, bytes_of(&out->bytes));
    return true;
}

bool zip_writer_save(ZipWriter *zip, const char *path, Diag *diag) {
    return zip_writer_finish(zip, path, diag) &&
           file_write_pieces(path, zip->pieces.items, zip->pieces.count, diag);
}

bool zip_writer_made(Arena *scratch, const char *path) {
    enum { HEADER_BYTES = 30, TIME_AT = 10, SIZE_AT = 18, NAME_LENGTH_AT = 26 };
    bool has_map = false;
    for (int64_t at = 0;;) {
        Bytes header = file_read_range(scratch, path, at, HEADER_BYTES);
        if (header.size < HEADER_BYTES) return false;
        if (memcmp(header.data, "PK\1\2", 4) == 0) return has_map;
        uint32_t name_length = read_u32(&(Reader){header, NAME_LENGTH_AT}); /* and no extra field */
        if (memcmp(header.data, "PK\3\4", 4) != 0 || name_length > UINT16_MAX ||
            read_u32(&(Reader){header, TIME_AT}) != (uint32_t)FIRST_OF_1980 << 16)
            return false;
        Bytes name = file_read_range(scratch, path, at + HEADER_BYTES, name_length);
        has_map |=
            name.size && text_ends_nocase(text_copy(scratch, (const char *)name.data, name.size), ".bsp");
        at += HEADER_BYTES + (int64_t)name_length + read_u32(&(Reader){header, SIZE_AT});
    }
}
