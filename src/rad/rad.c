#include "rad.h"
#include "goldsrc/goldsrc.h"
#include "quake/quake.h"
#include "quake3/quake3.h"

bool rad_light(const RadJob *job, RadFiles *files) {
    static bool (*const bake[GAME_COUNT])(const RadJob *, RadFiles *) = {
        [GAME_GOLDSRC] = goldsrc_bake,
        [GAME_QUAKE] = quake_bake,
        [GAME_QUAKE3] = quake3_bake,
    };
    *files = (RadFiles){0};
    return bake[target_for_format(job->bsp->format)->game](job, files);
}
