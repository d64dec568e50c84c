/* mapvis as a function: fills in the visibility and the ambient sounds of a map. */
#pragma once
#include "mapcore/options.h"
#include "mapcore/pool.h"
#include "mapcore/portals.h"
#include "mapcore/simd.h"

typedef struct {
    bool fast, full;     /* the first wins */
    int level;           /* below VIS_TOP_LEVEL, sets are looser */
    double max_distance; /* 0: none */
    bool no_ambient, no_sky_sound, no_water_sound, no_slime_sound, no_lava_sound;
    SimdLevel simd;
} VisOptions;

enum { VIS_TOP_LEVEL = 4 };

extern const OptionSet vis_option_set;

VisOptions vis_default_options(void);

/* Obeys info_compile_parameters, which outranks the command line. False if that forbids this stage. */
bool vis_options_from_map(VisOptions *options, const Bsp *bsp, Diag *diag);

/* `portals` must fit `bsp`, as those of portals_parse do. Frees what the pool's workers keep. */
bool vis_compute(Arena *arena, Pool *pool, Bsp *bsp, const PortalGraph *portals, const VisOptions *options,
                 Diag *diag);
