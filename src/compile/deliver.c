/* From a compiled map to what players get. */
#include "mapcore/file.h"
#include "mapcore/zip_writer.h"
#include "resources.h"

static const char *const map_endings[] = {".bsp", ".lit", ".lux", ".res"};
#define RES_HEADER "// Written by mapcompile. Delete this line to keep your own changes.\n"

/* A list without our first line is the mapper's own. */
static bool is_foreign_list(Arena *arena, const char *path) {
    Bytes old;
    return text_ends_nocase(path, ".res") && file_load(arena, path, &old) && old.size &&
           !text_starts((const char *)old.data, "// Written by mapcompile.");
}

static bool keeps_list(Arena *arena, const char *path, Diag *diag) {
    if (!is_foreign_list(arena, path)) return false;
    diag_warning(diag, source_file(path), "own-res-file",
                 "this list was not written by mapcompile, so it stays; delete it to get a new one");
    return true;
}

static bool write_list(Arena *arena, const char *path, const Resources *resources, Diag *diag) {
    Writer out = {.arena = arena};
    write_text(&out, RES_HEADER);
    for (int i = 0; i < resources->count; i++) {
        const char *name = resources->items[i].name, *quote = strchr(name, ' ') ? "\"" : "";
        write_text(&out, text_format(arena, "%s%s%s\n", quote, name, quote));
    }
    return keeps_list(arena, path, diag) || file_write(path, bytes_of(&out.bytes), diag);
}

static bool write_archive(Arena *arena, const Build *build, Resources resources, Diag *diag) {
    for (size_t i = 0; i < COUNT_OF(map_endings); i++) {
        const char *path = build_path(build, map_endings[i]);
        if (file_exists(path))
            ARRAY_PUSH(arena, &resources, (Resource){text_format(arena, "maps/%s", path_name(path)), path});
    }
    ZipWriter zip = zip_writer_start(arena);
    for (int i = 0; i < resources.count; i++) {
        Bytes contents;
        if (!file_read(arena, resources.items[i].path, &contents, diag)) return false;
        zip_writer_add(&zip, resources.items[i].name, contents);
    }
    return zip_writer_save(&zip, build_path(build, ".zip"), diag);
}

static bool list_resources(Arena *arena, const Build *build, Diag *diag) {
    Bsp bsp;
    if (!bsp_read(arena, build_path(build, ".bsp"), &bsp, diag)) return false;
    Resources resources = resources_find(arena, build, &bsp, diag);
    return write_list(arena, build_path(build, ".res"), &resources, diag) &&
           (!build->settings.zip || write_archive(arena, build, resources, diag));
}

/* An older map's light files would spoil this one, so they go. */
static bool install_file(Arena *arena, const char *from, const char *to, Diag *diag) {
    Bytes contents;
    if (!file_exists(from)) return text_ends_nocase(from, ".res") || file_remove(to, diag);
    if (file_stamp(from) == file_stamp(to) || (!is_foreign_list(arena, from) && keeps_list(arena, to, diag)))
        return true;
    return file_read(arena, from, &contents, diag) && file_write(to, contents, diag);
}

static void install(Arena *arena, const Build *build, Diag *diag) {
    const char *folder = path_join(arena, build->settings.install_folder, "maps");
    if (!folder_exists(folder)) folder = build->settings.install_folder;
    for (size_t i = 0; i < COUNT_OF(map_endings); i++) {
        const char *from = build_path(build, map_endings[i]);
        if (!install_file(arena, from, path_join(arena, folder, path_name(from)), diag)) return;
    }
}

void build_deliver(const Build *build, Diag *diag) {
    const MapSettings *settings = &build->settings;
    Arena *arena = arena_create_child(build->arena);
    if ((!(settings->res || settings->zip) || list_resources(arena, build, diag)) && settings->install_folder)
        install(arena, build, diag);
    arena_destroy(arena);
}
