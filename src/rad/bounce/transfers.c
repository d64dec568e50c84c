/* Transfers would take most of the light cache's room, so they are packed: a u32 count, and each source as
 * a u24. Then come the few that this does not describe, each whole and after its u32 index. */
#include "transfers.h"
#include "core/cache/cache.h"

enum { SOURCE_BYTES = 3 };

Bytes transfers_pack(Arena *arena, Transfers transfers) {
    Writer out = {.arena = arena};
    ARRAY_RESERVE(arena, &out.bytes, 4 + SOURCE_BYTES * transfers.count);
    write_32(&out, transfers.count);
    for (int i = 0; i < transfers.count; i++)
        write_unsigned(&out, (uint32_t)transfers.items[i].source, SOURCE_BYTES);
    for (int i = 0; i < transfers.count; i++) {
        Transfer transfer = transfers.items[i];
        if (!(transfer.source >> 8 * SOURCE_BYTES | transfer.style | transfer.dim[0] | transfer.dim[1] |
              transfer.dim[2]))
            continue;
        write_32(&out, i);
        write_raw(&out, &transfer, sizeof transfer);
    }
    return bytes_of(&out.bytes);
}

Transfers transfers_unpack(Arena *arena, Bytes packed) {
    Reader in = {packed};
    Bytes sources = read_bytes(&in, (size_t)read_u32(&in) * SOURCE_BYTES);
    int count = (int)(sources.size / SOURCE_BYTES);
    Transfers transfers = {ARENA_RAW(arena, Transfer, count), count, count};
    const uint8_t *at = sources.data;
    for (int i = 0; i < count; i++, at += SOURCE_BYTES)
        transfers.items[i] = (Transfer){at[0] | at[1] << 8 | at[2] << 16};
    while (in.at < packed.size && !in.overrun) {
        uint32_t index = read_u32(&in);
        if (index < (uint32_t)count) read_raw(&in, &transfers.items[index], sizeof(Transfer));
    }
    return transfers;
}
