#include "mapcore/engine.h"
#include "mapcore/ibsp.h"

enum { PAGE_SIZE = 128 };

const char *const engine_names[ENGINE_COUNT + 1] = {"half-life",  "sven-coop", "xash3d", "quake",
                                                    "quakespasm", "quake3",    NULL};

static const Engine engines[ENGINE_COUNT] = {
    [ENGINE_HALF_LIFE] = {"Half-Life",
                          GAME_GOLDSRC,
                          false,
                          {[BUDGET_MODELS] = 512,
                           [BUDGET_WORLD_LEAVES] = 8192,
                           [BUDGET_FACES] = 32768,
                           [BUDGET_TEXTURES] = 4096,
                           [BUDGET_EXTENT] = 17,
                           [BUDGET_LIGHTMAP_PAGES] = 64},
                          4096},
    [ENGINE_SVEN_COOP] = {"Sven Co-op",
                          GAME_GOLDSRC,
                          false,
                          {[BUDGET_MODELS] = 4096,
                           [BUDGET_TEXTURES] = 4096,
                           [BUDGET_EXTENT] = 33,
                           [BUDGET_LIGHTMAP_PAGES] = 1024}},
    [ENGINE_XASH] = {"Xash3D",
                     GAME_GOLDSRC,
                     false,
                     {[BUDGET_MODELS] = 2048, [BUDGET_PLANES] = 131072, [BUDGET_TEXTURES] = 2048}},
    [ENGINE_QUAKE] = {"Quake",
                      GAME_QUAKE,
                      false,
                      {[BUDGET_MODELS] = 256,
                       [BUDGET_WORLD_LEAVES] = 8192,
                       [BUDGET_CLIPNODES] = 32767,
                       [BUDGET_FACES] = 32767,
                       [BUDGET_MARKS] = 32767,
                       [BUDGET_EXTENT] = 17,
                       [BUDGET_LIGHTMAP_PAGES] = 64},
                      4096},
    [ENGINE_QUAKESPASM] = {"QuakeSpasm", GAME_QUAKE, true, {[BUDGET_MODELS] = 2048, [BUDGET_EXTENT] = 126}},
    [ENGINE_QUAKE3] = {"Quake 3", GAME_QUAKE3, true, {[BUDGET_MODELS] = 254, [BUDGET_LIGHTMAP_PAGES] = 256}},
};

static const struct {
    const char *name;
    int64_t narrow_limit; /* in the formats with 16-bit indices */
} budgets[BUDGET_COUNT] = {
    {"models", 0},           {"planes under faces", 32768},
    {"vertices", 65536},     {"nodes", 32767},
    {"leaves", 32768},       {"world leaves", 32767},
    {"clipnodes", 32768},    {"faces", 65535},
    {"marksurfaces", 65535}, {"texinfos", 32767},
    {"textures", 0},         {"luxels across one face", 0},
    {"lightmap pages", 0},
};

const Engine *engine_of(EngineId id) { return &engines[id]; }

const Engine *engine_for(const Target *target, int id) {
    static const EngineId usual[GAME_COUNT] = {
        [GAME_GOLDSRC] = ENGINE_HALF_LIFE, [GAME_QUAKE] = ENGINE_QUAKESPASM, [GAME_QUAKE3] = ENGINE_QUAKE3};
    return &engines[id >= 0 ? (EngineId)id : usual[target->game]];
}

const Engine *engine_named(const Target *target, const char *name) {
    for (int id = 0; name && id < ENGINE_COUNT; id++)
        if (text_equals_nocase(engine_names[id], name) && engines[id].game == target->game)
            return &engines[id];
    return engine_for(target, -1);
}

const char *budget_name(Budget budget) { return budgets[budget].name; }

int64_t engine_limit(const Engine *engine, BspFormat format, Budget budget) {
    enum { MOST_UNSIGNED_CLIPNODES = 0xfff0 };
    int64_t limit = engine->limits[budget] ? engine->limits[budget] : INT32_MAX;
    int64_t stored = budget == BUDGET_CLIPNODES && format == BSP_29 ? MOST_UNSIGNED_CLIPNODES
                                                                    : budgets[budget].narrow_limit;
    bool wide = engine->reads_wide_formats && format != BSP_GOLDSRC && format != BSP_29;
    return stored && stored < limit && !wide ? stored : limit;
}

bool engine_lights_face(const Bsp *bsp, const BspFace *face) {
    static const char *const unlit[] = {"sky", "!", "water", "laser"};
    if (bsp->texinfos.items[face->texinfo].flags & TEXINFO_SPECIAL) return false;
    for (size_t i = 0; i < COUNT_OF(unlit) && bsp->format == BSP_GOLDSRC; i++)
        if (text_starts_nocase(bsp_face_texture(bsp, face)->name, unlit[i])) return false;
    return true;
}

typedef struct {
    uint8_t heights[PAGE_SIZE];
    uint8_t refused_height[PAGE_SIZE]; /* by width: nothing this high fits any more; 0 if not known */
} Page;

/* As the engine does it: the leftmost place where the tallest column covered is lowest. */
static bool place_on_page(Page *page, int width, int height) {
    if (page->refused_height[width] && height >= page->refused_height[width]) return false;
    int lowest = PAGE_SIZE, best = 0;
    for (int x = 0; x < PAGE_SIZE - width; x++) {
        int tallest = 0, column = 0;
        for (; column < width && page->heights[x + column] < lowest; column++)
            tallest = max_int(tallest, page->heights[x + column]);
        if (column < width) {
            x += column;
            continue;
        }
        lowest = tallest;
        best = x;
    }
    if (lowest + height > PAGE_SIZE) {
        page->refused_height[width] = (uint8_t)(PAGE_SIZE + 1 - lowest);
        return false;
    }
    memset(page->heights + best, lowest + height, (size_t)width);
    return true;
}

static int count_pages(Arena *scratch, const Bsp *bsp) {
    ArenaMark mark = arena_mark(scratch);
    ARRAY(Page) pages = {0};
    for (int i = 0; i < bsp->faces.count; i++) {
        if (!engine_lights_face(bsp, &bsp->faces.items[i])) continue;
        LuxelExtents extents = bsp_face_extents(bsp, &bsp->faces.items[i]);
        for (int page = 0;; page++) {
            if (page == pages.count) ARRAY_PUSH(scratch, &pages, (Page){{0}, {0}});
            if (place_on_page(&pages.items[page], min_int(extents.size[0], PAGE_SIZE - 1),
                              min_int(extents.size[1], PAGE_SIZE)))
                break;
        }
    }
    arena_rewind(scratch, mark);
    return pages.count;
}

Usage engine_measure(Arena *scratch, const Engine *engine, const Bsp *bsp, bool exact) {
    Usage usage = {{
        [BUDGET_MODELS] = bsp->models.count,
        [BUDGET_VERTICES] = bsp->vertices.count + bsp->points.count,
        [BUDGET_NODES] = bsp->nodes.count,
        [BUDGET_LEAVES] = bsp->leaves.count,
        [BUDGET_WORLD_LEAVES] = bsp->models.count ? bsp->models.items[0].leaf_count : 0,
        [BUDGET_CLIPNODES] = bsp->clipnodes.count,
        [BUDGET_FACES] = bsp->faces.count + bsp->surfaces.count,
        [BUDGET_MARKS] = bsp->marks.count,
        [BUDGET_TEXINFOS] = bsp->texinfos.count,
        [BUDGET_TEXTURES] = bsp->textures.count + bsp->shaders.count,
    }};
    if (bsp->format == BSP_46) {
        usage.used[BUDGET_LIGHTMAP_PAGES] = (int64_t)(bsp->lighting.size / IBSP_PAGE_BYTES);
        return usage;
    }
    int planes = 0, widest = 0;
    double pages = 0;
    for (int i = 0; i < bsp->faces.count; i++) {
        const BspFace *face = &bsp->faces.items[i];
        planes = max_int(planes, face->plane + 1);
        if (bsp->texinfos.items[face->texinfo].flags & TEXINFO_SPECIAL) continue;
        LuxelExtents extents = bsp_face_extents(bsp, face);
        widest = max_int(widest, max_int(extents.size[0], extents.size[1]));
        if (engine_lights_face(bsp, face))
            pages += (double)extents.size[0] * extents.size[1] / (PAGE_SIZE * PAGE_SIZE);
    }
    usage.used[BUDGET_PLANES] = planes;
    usage.used[BUDGET_EXTENT] = widest;
    /* The engine's packing leaves well under half of each page empty. */
    bool near_limit =
        engine->limits[BUDGET_LIGHTMAP_PAGES] && 2 * pages > (double)engine->limits[BUDGET_LIGHTMAP_PAGES];
    usage.used[BUDGET_LIGHTMAP_PAGES] =
        exact || near_limit ? count_pages(scratch, bsp) : (int64_t)ceil(pages);
    return usage;
}

void engine_chart(Arena *scratch, const Engine *engine, const Bsp *bsp, Diag *diag) {
    Usage usage = engine_measure(scratch, engine, bsp, true);
    diag_info(diag, "  %-24s %9s %12s", "budget", "used", engine->title);
    for (int budget = 0; budget < BUDGET_COUNT; budget++) {
        int64_t used = usage.used[budget], limit = engine_limit(engine, bsp->format, (Budget)budget);
        if (limit == INT32_MAX)
            diag_info(diag, "  %-24s %9lld %12s", budgets[budget].name, (long long)used, "-");
        else
            diag_info(diag, "  %-24s %9lld %12lld %5.1f%%", budgets[budget].name, (long long)used,
                      (long long)limit, 100.0 * (double)used / (double)limit);
    }
    diag_info(diag, "  %-24s %9zu\n  %-24s %9zu", "visibility bytes", bsp->visibility.size, "lighting bytes",
              bsp->lighting.size);
}
