/* The lump: u32 version, u32 count, that many i32 groups, then the groups as entity text. */
#include "surface_keys.h"

enum { VERSION = 1 };

bool surface_keys_read(Arena *arena, const Bsp *bsp, SurfaceKeys *keys, Diag *diag) {
    *keys = (SurfaceKeys){0};
    Reader in = {.bytes = bsp_extra(bsp, SURFACE_KEYS_LUMP)};
    if (!in.bytes.size) return true;
    const char *file = bsp->entities.items[0].source.file;
    bool sound = read_u32(&in) == VERSION;
    for (uint32_t count = read_u32(&in); count && !in.overrun; count--)
        ARRAY_PUSH(arena, &keys->of_texinfo, read_i32(&in));
    Bytes text = read_bytes(&in, in.bytes.size - in.at);
    sound &= !in.overrun;
    if (sound && !entities_parse(arena, text_copy(arena, (const char *)text.data, text.size), file,
                                 &keys->groups, diag))
        return false;
    for (int i = 0; i < keys->groups.count; i++) keys->groups.items[i].source = source_file(file);
    for (int i = 0; i < keys->of_texinfo.count; i++) sound &= keys->of_texinfo.items[i] < keys->groups.count;
    return sound || diag_error(diag, source_file(file), "damaged-bsp",
                               "its " SURFACE_KEYS_LUMP
                               " lump is damaged or from a newer release; compile the map again");
}

void surface_keys_store(Arena *arena, Bsp *bsp, const SurfaceKeys *keys) {
    Writer out = {.arena = arena};
    if (keys->groups.count) {
        write_32(&out, VERSION);
        write_32(&out, keys->of_texinfo.count);
        for (int i = 0; i < keys->of_texinfo.count; i++) write_32(&out, keys->of_texinfo.items[i]);
        write_text(&out, entities_text(arena, &keys->groups));
    }
    bsp_set_extra(arena, bsp, SURFACE_KEYS_LUMP, bytes_of(&out.bytes));
}

const Entity *surface_keys_of(const SurfaceKeys *keys, int texinfo) {
    int group = texinfo < keys->of_texinfo.count ? keys->of_texinfo.items[texinfo] : -1;
    return group >= 0 ? &keys->groups.items[group] : NULL;
}
