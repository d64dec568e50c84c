#include "rad.h"
#include "core/formats/entities/number_keys.h"
#include "rad/models/goldsrc/goldsrc.h"
#include "rad/models/quake/quake.h"
#include "rad/models/quake3/quake3.h"

bool rad_light(const RadJob *job, RadFiles *files) {
    static bool (*const bake[FAMILY_COUNT])(const RadJob *, RadFiles *) = {
        [FAMILY_GOLDSRC] = goldsrc_bake,
        [FAMILY_QUAKE] = quake_bake,
        [FAMILY_QUAKE3] = quake3_bake,
    };
    *files = (RadFiles){0};
    NumberKeys keys = number_keys_start(job->arena, job->diag);
    for (int i = 0; i < job->bsp->entities.count; i++)
        if (!i || rad_entity_may_change_light(&job->bsp->entities.items[i]))
            number_keys_check(&keys, &job->bsp->entities.items[i]);
    return bake[game_of_format(job->bsp->format)->family](job, files);
}
