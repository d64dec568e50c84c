#define _XOPEN_SOURCE 700
#include "workshop.h"
#include "core/base/system/system.h"
#include "core/formats/archive/zip.h"
#include "core/formats/bsp/bsp_layout.h"
#include "mapcore/file.h"
#include "support/sketch.h"
#include <utime.h>

const char *const workshop_maps[MAP_COUNT] = {"dock", "-keep #2", "old/dock"};
const char *const workshop_vis_flags[QUALITY_COUNT] = {NULL, "-fast", "-full"},
                  *const workshop_rad_flags[QUALITY_COUNT] = {NULL, "-fast", "-final"};

static const char *const folders[] = {".", "old", "out", "game/maps"};
static const char *const foreign_files[][2] = {{"notes.txt", "what to do next\n"},
                                               {"dock.rad", "stone 255 200 100 30\n"},
                                               {"old/dock.zip", "the only copy\n"},
                                               {"old/dock.res", "sound/own.wav\n"},
                                               {"old/dock.flags", "-vis \"-level 4\"\n"},
                                               {"old/sound/own.wav", "RIFF"},
                                               {"game/maps/dock.txt", "by somebody"},
                                               {"sound/0.wav", "RIFF"},
                                               {"sound/1.wav", "RIFF"},
                                               {"sound/2.wav", "RIFF"},
                                               {"sound/3.wav", "RIFF"}};

static const char *source_text(Test *t, int map, int version) {
    if (version == VERSION_BROKEN) return "{\n\"classname\" \"worldspawn\"\n{\n( 0 0 oops";
    return sketch_text(
        t,
        text_format(
            t->arena,
            "bare | @worldspawn message=%d %d;wad=%s.wad | box -64 -64 -8 64 64 0 stone | box -64 -64 96 "
            "64 64 104 stone | box -72 -64 0 -64 64 96 stone | box 64 -64 0 72 64 96 stone | box -64 -72 0 "
            "64 -64 96 stone | box -64 64 0 64 72 96 stone | box 24 %d 0 40 64 96 stone | "
            "@info_player_start origin=-32 0 40 | @ambient_generic origin=%d 0 40;message=%d.wav | "
            "@light origin=%d 0 64;%s",
            map, version, map ? "quake" : "goldsrc", version < 3 ? 16 : 0,
            version == VERSION_LEAKING ? 500 : 0, version, version < 2 ? 0 : -16,
            map == 0   ? "_light=255 200 200 60"
            : map == 1 ? "_color=1 0.5 0.5"
                       : "_color=0.5 0.5 1"));
}

static void lay_out(const Workshop *shop, const char *folder) {
    Test *t = shop->t;
    Ran ran = test_run(
        t, folder,
        "rm -rf ./* && mkdir -p old/sound out game/maps sound && for game in goldsrc quake; do ln -s "
        "\"$TEST_BUILD/maps/$game.wad\" .; done && ln -s " WORKSHOP_TARGET ".bsp " WORKSHOP_LINK ".bsp");
    EXPECT_EQ(t, ran.status, 0);
    for (size_t i = 0; i < COUNT_OF(foreign_files); i++)
        test_write(t, folder, foreign_files[i][0], bytes_of_text(foreign_files[i][1]));
}

Workshop *workshop_create(Test *t) {
    Workshop *shop = ARENA_NEW(t->arena, Workshop, 1);
    const char *root = test_folder(t);
    *shop = (Workshop){t, path_join(t->arena, root, "day"), path_join(t->arena, root, "clean")};
    EXPECT(t, folder_provide(shop->folder) && folder_provide(shop->clean_folder));
    for (int map = 0; map < MAP_COUNT; map++)
        for (int version = 0; version < VERSION_COUNT; version++)
            shop->texts[map][version] = source_text(t, map, version);
    return shop;
}

const char *workshop_path(const Workshop *shop, const char *stem, const char *ending) {
    return text_format(shop->arena, "%s/%s%s", shop->folder, stem, ending);
}

void workshop_start_day(Workshop *shop) {
    if (shop->arena) arena_destroy(shop->arena);
    shop->arena = arena_create_child(shop->t->arena);
    shop->was_killed = false;
    lay_out(shop, shop->folder);
    for (int map = 0; map < MAP_COUNT; map++) workshop_save(shop, map, 0);
}

/* An edit takes a mapper a minute, so the map and its .bsp are made that much older first. */
void workshop_save(Workshop *shop, int map, int version) {
    const char *path = workshop_path(shop, workshop_maps[map], ".map"),
               *compiled = workshop_path(shop, workshop_maps[map], ".bsp");
    time_t before = (time_t)system_status(compiled).written_at_seconds - 60;
    if (file_exists(compiled)) utime(compiled, &(struct utimbuf){before, before});
    EXPECT(shop->t, file_save(shop->arena, path, (Bytes[]){bytes_of_text(shop->texts[map][version])}, 1));
    shop->versions[map] = version;
}

static Bytes contents_of(Arena *arena, const char *stem, const char *ending) {
    Bytes contents = {0};
    file_load(arena, text_format(arena, "%s%s", stem, ending), &contents);
    return contents;
}

static Compile read_compile(Arena *arena, const char *stem) {
    Compile compile = {contents_of(arena, stem, ".bsp"), contents_of(arena, stem, ".lit"),
                       contents_of(arena, stem, ".prt"), .map = -1, .version = -1};
    Diag *silent = diag_create(arena);
    Bsp bsp;
    if (!bsp_parse_unchecked(arena, compile.bsp, stem, &bsp, silent) || !bsp.entities.count ||
        (bsp.nodes.count && !bsp_parse(arena, compile.bsp, stem, &bsp, silent)))
        return compile;
    Vec3 message = entity_vector(bsp.entities.items, "message");
    compile.map = (int)message.x;
    compile.version = (int)message.y;
    compile.has_tree = bsp.nodes.count;
    compile.lighting = bsp.lighting;
    compile.visibility = bsp.visibility;
    return compile;
}

Compile workshop_compile_at(const Workshop *shop, const char *stem) {
    return read_compile(shop->arena, workshop_path(shop, stem, ""));
}

const Compile *workshop_clean_compile(Workshop *shop, int map, int version, Quality vis, Quality rad) {
    Test *t = shop->t;
    Compile *clean = &shop->clean[map][version][vis][rad];
    if (clean->bsp.size) return clean;
    const char *stem = path_join(t->arena, shop->clean_folder, workshop_maps[map]);
    lay_out(shop, shop->clean_folder);
    test_write(t, ".", JOIN(t, stem, ".map"), bytes_of_text(shop->texts[map][version]));
    test_run(
        t, shop->clean_folder,
        "m='./%s' f=-noincremental; mapcsg $f \"$m\"; mapbsp $f \"$m\"; %s $f %s \"$m\"; maprad $f %s \"$m\"",
        workshop_maps[map], vis < QUALITY_COUNT ? "mapvis" : ":",
        vis % QUALITY_COUNT ? workshop_vis_flags[vis] : "", rad ? workshop_rad_flags[rad] : "");
    *clean = read_compile(t->arena, stem);
    EXPECT(t, clean->lighting.size && !clean->lit.size == !map && clean->version == version);
    return clean;
}

bool bytes_are_equal(Bytes a, Bytes b) { return bytes_equal(a, b); }

static bool archive_holds(Arena *arena, const char *stem, Bytes bsp) {
    Diag *silent = diag_create(arena);
    Zip zip;
    Bytes packed = {0};
    if (!zip_open(arena, text_format(arena, "%s.zip", stem), &zip, silent)) return false;
    for (int i = 0; i < zip.entries.count; i++)
        if (text_ends_nocase(zip.entries.items[i].name, ".bsp"))
            zip_read(arena, &zip, &zip.entries.items[i], &packed, silent);
    return bytes_are_equal(packed, bsp);
}

const Compile *workshop_lit_alike(Workshop *shop, const Compile *found, Quality rad) {
    for (int i = 0; i <= QUALITY_COUNT; i++) {
        const Compile *clean = workshop_clean_compile(shop, found->map, found->version,
                                                      (Quality)((rad + i) % (QUALITY_COUNT + 1)), rad);
        if (bytes_are_equal(clean->lighting, found->lighting)) return clean;
    }
    return NULL;
}

static const char *fault_of_light(Workshop *shop, const Compile *found) {
    if (!found->lighting.size) return found->lit.size ? "has no light, but a .lit" : NULL;
    for (Quality rad = 0; rad < QUALITY_COUNT; rad++) {
        const Compile *clean = workshop_lit_alike(shop, found, rad);
        if (clean && (bytes_are_equal(clean->lit, found->lit) || (shop->was_killed && !found->lit.size)))
            return NULL;
    }
    return "has light or a .lit that no clean compile gives";
}

static const char *fault_of_map(Workshop *shop, const char *stem) {
    Arena *arena = shop->arena;
    Compile found = read_compile(arena, stem);
    if (found.map < 0) return "is not whole";
    /* For J.A.C.K., mapcsg leaves one without a tree where there is none. */
    if (!found.has_tree)
        return found.lit.size || !(shop->was_killed || contents_of(arena, stem, ".bs_").size) ? "has no tree"
                                                                                              : NULL;
    if (found.prt.size &&
        !bytes_are_equal(found.prt, workshop_clean_compile(shop, found.map, found.version, 0, 0)->prt))
        return "has another map's .prt";
    const char *list = (const char *)contents_of(arena, stem, ".res").data;
    if (list && text_starts(list, "//") && !strstr(list, "own.wav") && found.map != MAP_IN_SUBFOLDER &&
        !strstr(list, text_format(arena, "/%d.wav", found.version)))
        return "has another map's .res";
    Bytes archive = contents_of(arena, stem, ".zip");
    if (archive.size && archive.data[0] == 'P' && !archive_holds(arena, stem, found.bsp))
        return "has another map's .zip";
    return fault_of_light(shop, &found);
}

const char *workshop_find_fault(Workshop *shop) {
    Arena *arena = shop->arena;
    for (int map = 0; map < MAP_COUNT; map++)
        if (!bytes_are_equal(contents_of(arena, workshop_path(shop, workshop_maps[map], ""), ".map"),
                             bytes_of_text(shop->texts[map][shop->versions[map]])))
            return "a source has changed";
    for (size_t i = 0; i < COUNT_OF(foreign_files); i++)
        if (!bytes_are_equal(contents_of(arena, workshop_path(shop, foreign_files[i][0], ""), ""),
                             bytes_of_text(foreign_files[i][1])))
            return text_format(arena, "%s has changed", foreign_files[i][0]);
    if (!system_link_text(arena, workshop_path(shop, WORKSHOP_LINK, ".bsp"))) return "the link is gone";
    for (size_t i = 0; i < COUNT_OF(folders); i++) {
        TextArray names = file_list(arena, workshop_path(shop, folders[i], ""), ".bsp");
        for (int k = 0; k < names.count; k++) {
            const char *path = workshop_path(shop, path_join(arena, folders[i], names.items[k]), "");
            const char *fault =
                file_exists(path) ? fault_of_map(shop, text_copy(arena, path, strlen(path) - 4)) : NULL;
            if (fault) return text_format(arena, "%s %s", path, fault);
        }
    }
    return NULL;
}
