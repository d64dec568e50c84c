/* Paints the textures that mean something to the compiler, each with its name on it.
 * usage: make_tool_wad goldsrc|quake FILE.wad */
#include "mapcore/file.h"
#include "mapcore/wad.h"
#include <stdio.h>

enum { SIZE = 64, DOT = 2, GLYPH_WIDTH = 3, GLYPH_HEIGHT = 5, ADVANCE = 4 * DOT, LINE_HEIGHT = 7 * DOT };
/* In Quake's palette, which both WADs use. */
enum {
    WHITE = 15,
    GREY = 5,
    BLUE = 41,
    GREEN = 56,
    RED = 77,
    ORANGE = 104,
    PURPLE = 135,
    TEAL = 181,
    YELLOW = 198
};

typedef struct {
    const char *name, *label; /* a blank starts a line */
    uint8_t colour;
} ToolTexture;

static const ToolTexture goldsrc_textures[] = {{"NULL", "NULL", TEAL},
                                               {"SKIP", "SKIP", GREY},
                                               {"HINT", "HINT", YELLOW},
                                               {"SOLIDHINT", "SOLID HINT", YELLOW},
                                               {"BEVELHINT", "BEVEL HINT", YELLOW},
                                               {"SPLITFACE", "SPLIT FACE", YELLOW},
                                               {"BEVEL", "BEVEL", GREEN},
                                               {"BEVELBRUSH", "BEVEL BRUSH", GREEN},
                                               {"NOCLIP", "NO CLIP", TEAL},
                                               {"CLIP", "CLIP", RED},
                                               {"CLIPHULL1", "CLIP HULL1", RED},
                                               {"CLIPHULL2", "CLIP HULL2", RED},
                                               {"CLIPHULL3", "CLIP HULL3", RED},
                                               {"CLIPBEVEL", "CLIP BEVEL", RED},
                                               {"CLIPBEVELBRUSH", "CLIP BEVEL BRUSH", RED},
                                               {"ORIGIN", "ORIGIN", GREEN},
                                               {"BOUNDINGBOX", "BOUNDS", GREEN},
                                               {"AAATRIGGER", "TRIGGER", ORANGE},
                                               {"CONTENTSOLID", "CONTENT SOLID", PURPLE},
                                               {"CONTENTWATER", "CONTENT WATER", PURPLE},
                                               {"CONTENTSKY", "CONTENT SKY", PURPLE},
                                               {"CONTENTEMPTY", "CONTENT EMPTY", PURPLE},
                                               {"GLOW_HIDDEN", "GLOW HIDDEN", GREY},
                                               {"sky", "SKY", BLUE},
                                               {0}};

static const ToolTexture quake_textures[] = {{"skip", "SKIP", GREY},
                                             {"bevel", "BEVEL", GREEN},
                                             {"clip", "CLIP", RED},
                                             {"trigger", "TRIGGER", ORANGE},
                                             {"hint", "HINT", YELLOW},
                                             {"hintskip", "HINT SKIP", YELLOW},
                                             {"origin", "ORIGIN", GREEN},
                                             {"*waterskip", "WATER SKIP", BLUE},
                                             {"*slimeskip", "SLIME SKIP", GREEN},
                                             {"*lavaskip", "LAVA SKIP", RED},
                                             {"region", "REGION", PURPLE},
                                             {"antiregion", "ANTI REGION", PURPLE},
                                             {0}};

/* An octal digit for each row of three dots, from the top. */
static unsigned glyph_of(char letter) {
    static const char letters[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZ123";
    static const uint16_t glyphs[] = {025755, 065656, 034443, 065556, 074647, 074644, 034553, 055755,
                                      072227, 011152, 055655, 044447, 057755, 065555, 025552, 065644,
                                      025563, 065655, 034216, 072222, 055557, 055552, 055775, 055255,
                                      055222, 071247, 026227, 061247, 061216};
    return glyphs[strchr(letters, letter) - letters];
}

static void paint_letter(uint8_t *corner, char letter) {
    for (int y = 0; y < GLYPH_HEIGHT * DOT; y++)
        for (int x = 0; x < GLYPH_WIDTH * DOT; x++)
            if (glyph_of(letter) >> (GLYPH_WIDTH * (GLYPH_HEIGHT - y / DOT) - 1 - x / DOT) & 1)
                corner[y * SIZE + x] = WHITE;
}

static Texture paint(Arena *arena, const ToolTexture *tool) {
    uint8_t *pixels = ARENA_RAW(arena, uint8_t, SIZE * SIZE);
    for (int i = 0; i < SIZE * SIZE; i++) pixels[i] = i < SIZE || i % SIZE == 0 ? WHITE : tool->colour;
    TextArray lines = text_split(arena, tool->label, " ");
    for (int i = 0; i < lines.count; i++) {
        int length = (int)strlen(lines.items[i]),
            top = (SIZE - lines.count * LINE_HEIGHT) / 2 + i * LINE_HEIGHT + DOT;
        for (int j = 0; j < length; j++)
            paint_letter(&pixels[top * SIZE + (SIZE - length * ADVANCE) / 2 + j * ADVANCE + DOT],
                         lines.items[i][j]);
    }
    return texture_from_pixels(arena, tool->name, SIZE, SIZE, pixels, quake_palette());
}

int main(int argc, char **argv) {
    bool is_goldsrc = argc == 3 && text_equals(argv[1], "goldsrc");
    if (argc != 3 || (!is_goldsrc && !text_equals(argv[1], "quake"))) {
        puts("usage: make_tool_wad goldsrc|quake FILE.wad");
        return FAILURE_USAGE;
    }
    Arena *arena = arena_create(NULL, NULL);
    Diag *diag = diag_create(arena);
    ARRAY(Texture) textures = {0};
    for (const ToolTexture *tool = is_goldsrc ? goldsrc_textures : quake_textures; tool->name; tool++)
        ARRAY_PUSH(arena, &textures, paint(arena, tool));
    if (!file_write(argv[2], wad_encode(arena, textures.items, textures.count, is_goldsrc), diag))
        puts(diag->messages.items[0].text);
    Failure failure = diag->failure;
    arena_destroy(arena);
    return (int)failure;
}
