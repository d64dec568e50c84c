#include "run.h"
#include "core/csg_output/csg_files.h"
#include "mapcore/file.h"
#include <stdlib.h>

Bytes read_whole(const Run *run, const char *path) {
    Bytes bytes;
    if (!file_read(run->arena, path, &bytes, run->diag)) abort();
    return bytes;
}

void save(const Run *run, const char *path, Bytes bytes) {
    if (!file_write(path, bytes, run->diag)) abort();
}

/* Without cutting faces to fit lightmaps, which a huge wall makes slow. What is written must read back. */
bool build(const Run *run, const CsgOutput *csg, BspResult *built) {
    BspOptions options = bsp_default_options(csg->game);
    options.subdivide = 0;
    bsp_run(run->arena, &(Context){.pool = run->pool, .diag = run->diag}, csg, &options, built);
    Bytes file;
    Bsp again;
    if (!built->has_bsp || !bsp_encode(run->arena, &built->bsp, &file, run->diag)) return false;
    if (!bsp_parse(run->arena, file, "built.bsp", &again, run->diag)) abort();
    return true;
}

bool carve(const Run *run, const char *path, CsgOptions options, GameId game, CsgResult *carved) {
    options.placeholders = true;
    Map map;
    options.program_folder = ".";
    if (!source_read(run->arena, run->pool, path, options.source, &map, run->diag)) return false;
    source_name_tools(run->arena, &map, game_of(game), run->diag);
    return csg_run(run->arena, &(Context){.pool = run->pool, .diag = run->diag}, &map, game_of(game),
                   &options, carved);
}

Bytes block_of(const Run *run, const char *path) {
    Bytes file = read_whole(run, path);
    return (Bytes){file.data + FILE_HEAD_SIZE, file.size - FILE_HEAD_SIZE - FILE_TAIL_SIZE};
}
