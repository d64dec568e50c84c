#include "plain_wad.h"
#include "mapcore/wad.h"
#include <stdlib.h>

/* Each has one shade, which its place in the WAD gives. */
static Texture plain_texture(Arena *arena, const char *text, int shade) {
    const char *size = strchr(text, ':');
    char *rest = NULL;
    int width = size ? (int)strtol(size + 1, &rest, 10) : 64,
        height = size ? (int)strtol(rest + 1, NULL, 10) : 64;
    uint8_t *pixels = ARENA_RAW(arena, uint8_t, width * height);
    memset(pixels, shade, (size_t)width * (size_t)height);
    Texture texture = texture_from_pixels(arena, "", width, height, pixels, NULL);
    memcpy(texture.name, text, (size_t)min_int((int)strcspn(text, ":="), TEXTURE_NAME_SIZE));
    return texture;
}

void write_plain_wad(Test *t, const char *folder, const char *name, GameId game, const char *textures) {
    enum { DIRECTORY_AT = 8, ENTRY_SIZE = 32 };
    TextArray list = text_split(t->arena, textures, " ");
    Texture *made = ARENA_RAW(t->arena, Texture, list.count);
    for (int i = 0; i < list.count; i++) made[i] = plain_texture(t->arena, list.items[i], 6 + i % 10);
    Bytes wad = wad_encode(t->arena, made, list.count, game_of(game)->textures_have_palettes);
    uint8_t *file = ARENA_COPY(t->arena, uint8_t, wad.data, wad.size);
    size_t directory = read_u32(&(Reader){wad, DIRECTORY_AT});
    for (int i = 0; i < list.count; i++) {
        const char *other = strchr(list.items[i], '=');
        if (!other) continue;
        uint8_t *header = file + read_u32(&(Reader){wad, directory + (size_t)i * ENTRY_SIZE});
        memset(header, 0, TEXTURE_NAME_SIZE);
        memcpy(header, other + 1, (size_t)min_int((int)strcspn(other + 1, ":"), TEXTURE_NAME_SIZE));
    }
    test_write(t, folder, name, (Bytes){file, wad.size});
}
