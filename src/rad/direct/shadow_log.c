/* Tracing is most of what it costs to light a face again, and where one light has moved, the rays to the
 * others end as they did. So the outcome of each bundle is logged, under a hash of its tile, its live rays
 * and where they are aimed.
 *
 * A record is a u64: that hash, with the outcome in the low bits. SOME_ARRIVE is followed by the number of
 * packets, and their live bits. */
#include "shadow_log.h"
#include "core/base/running_hash.h"

enum { NONE_ARRIVE, ALL_ARRIVE, SOME_ARRIVE, OUTCOME_BITS = 3 };

static uint64_t key_part(uint64_t record) { return record & ~(uint64_t)OUTCOME_BITS; }

static uint64_t read_record(Reader *in, Bytes *live) {
    uint64_t record = read_unsigned(in, 8);
    *live = (record & OUTCOME_BITS) == SOME_ARRIVE ? read_bytes(in, read_u8(in)) : (Bytes){0};
    return record;
}

ShadowLog shadow_log_start(Arena *arena, Bytes old) {
    ShadowLog log = {old, .written.arena = arena};
    hash_index_reserve(arena, &log.index, (int)(old.size / sizeof(uint64_t)));
    Bytes live;
    for (Reader in = {old}; in.at < old.size && !in.overrun;) {
        int at = (int)in.at;
        hash_index_add(arena, &log.index, key_part(read_record(&in, &live)), at);
    }
    return log;
}

void shadow_log_start_tile(ShadowLog *log, const TileWalk *walk) {
    log->tile = hash_add_bytes(log->call, walk->sample, (size_t)walk->tile.count * sizeof *walk->sample);
}

uint64_t shadow_log_key(const ShadowLog *log, const Bundle *rays, const Light *light) {
    uint64_t key = log->tile + light->is_sun;
    key = hash_add_number(key, (uint64_t)light->shadow_channels << 32 | (uint32_t)light->style);
    if (light->sky_texture) key = hash_add_text(key, light->sky_texture);
    key = hash_add_bytes(key, light, offsetof(Light, colour));
    return key_part(hash_add_bytes(key, rays->live, (size_t)rays->packet_count));
}

bool shadow_log_find(const ShadowLog *log, uint64_t key, Bundle *rays, bool *any_arrive) {
    for (HashSearch search = hash_search(&log->index, key); hash_next(&search);) {
        Bytes live;
        uint64_t record = read_record(&(Reader){log->old, (size_t)search.value}, &live);
        if (key_part(record) != key) continue;
        if (live.size && live.size == (size_t)rays->packet_count) memcpy(rays->live, live.data, live.size);
        *any_arrive = (record & OUTCOME_BITS) != NONE_ARRIVE;
        return true;
    }
    return false;
}

void shadow_log_add(ShadowLog *log, uint64_t key, const uint8_t *aimed, const Bundle *rays, bool any_arrive) {
    size_t size = (size_t)rays->packet_count;
    unsigned outcome = !any_arrive                            ? NONE_ARRIVE
                       : memcmp(aimed, rays->live, size) == 0 ? ALL_ARRIVE
                                                              : SOME_ARRIVE;
    write_unsigned(&log->written, key | outcome, 8);
    if (outcome != SOME_ARRIVE) return;
    write_8(&log->written, (int64_t)size);
    write_bytes(&log->written, (Bytes){rays->live, size});
}
