/* A u32 count, and each source as a u24. Then come the few links that this does not describe, each whole and
 * after its u32 index. */
#include "links.h"
#include "core/cache/cache.h"

enum { SOURCE_BYTES = 3 };

Bytes links_pack(Arena *arena, Links links) {
    Writer out = {.arena = arena};
    ARRAY_RESERVE(arena, &out.bytes, 4 + SOURCE_BYTES * links.count);
    write_32(&out, links.count);
    for (int i = 0; i < links.count; i++) write_unsigned(&out, (uint32_t)links.items[i].source, SOURCE_BYTES);
    for (int i = 0; i < links.count; i++) {
        Link link = links.items[i];
        if (!(link.source >> 8 * SOURCE_BYTES | link.style | link.dim[0] | link.dim[1] | link.dim[2]))
            continue;
        write_32(&out, i);
        write_raw(&out, &link, sizeof link);
    }
    return bytes_of(&out.bytes);
}

Links links_unpack(Arena *arena, Bytes packed) {
    Reader in = {packed};
    Bytes sources = read_bytes(&in, (size_t)read_u32(&in) * SOURCE_BYTES);
    int count = (int)(sources.size / SOURCE_BYTES);
    Links links = {ARENA_RAW(arena, Link, count), count, count};
    const uint8_t *at = sources.data;
    for (int i = 0; i < count; i++, at += SOURCE_BYTES)
        links.items[i] = (Link){at[0] | at[1] << 8 | at[2] << 16};
    while (in.at < packed.size && !in.overrun) {
        uint32_t index = read_u32(&in);
        if (index < (uint32_t)count) read_raw(&in, &links.items[index], sizeof(Link));
    }
    return links;
}
