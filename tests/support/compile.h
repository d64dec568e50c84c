/* Writing small maps in a test, and compiling them in memory. */
#pragma once
#include "bsp/bsp.h"
#include "test.h"

typedef struct {
    bool succeeded; /* both stages, without a leak */
    CsgOutput csg;
    bool has_bsp, has_portals;
    Bsp bsp; /* written, read back and validated */
    PortalGraph portals;
    LeakPath leak_path;
} Compiled;

/* Runs mapcsg and mapbsp; messages go to t->diag, and name the file test.map. Flags are split at spaces,
 * and may be null. Without a WAD every texture is a grey placeholder. */
Compiled compile_text(Test *t, GameId game, const char *map_text, const char *csg_flags,
                      const char *bsp_flags);
/* The same without the validator, for flags that break its rules. */
Compiled compile_unvalidated(Test *t, GameId game, const char *map_text, const char *csg_flags,
                             const char *bsp_flags);

/* As compile_unvalidated, for a map that lies in `folder`. In a flag's value, ./ stands for that. */
Compiled compile_in(Test *t, const char *folder, GameId game, const char *map_text, const char *csg_flags,
                    const char *bsp_flags);

#define BOX(x0, y0, z0, x1, y1, z1) ((Box){{{x0, y0, z0}}, {{x1, y1, z1}}})

/* `textures` is one name, or six for -X +X -Y +Y -Z +Z; the last named fills the rest. */
const char *text_box(Test *t, Box box, const char *textures);
/* The convex hull of `count` points. */
const char *text_hull(Test *t, const Vec3 *points, int count, const char *texture);
/* Upright, over a regular polygon round `base`. */
const char *text_prism(Test *t, Vec3 base, double radius, double height, int sides, const char *texture);
/* Six walls, 16 thick, round `inside`. */
const char *text_room(Test *t, Box inside, const char *texture);
/* `keys` is "key=value;key=value". `brushes` may be null. */
const char *text_entity(Test *t, const char *classname, const char *keys, const char *brushes);
/* Joins strings up to a null. */
const char *text_join(Test *t, ...);
#define JOIN(t, ...) text_join(t, __VA_ARGS__, (const char *)NULL)

/* A sealed room from -256 -256 0 to 256 256 256 with a start in a corner, and `brushes` and `entities` added.
 */
const char *text_level(Test *t, const char *brushes, const char *entities);

/* The faces of `model` that hold `point` and look along `normal`. `found`, if not null, gets the last. */
int count_faces_at(const Bsp *bsp, int model, Vec3 point, Vec3 normal, const BspFace **found);
/* How far from `from` along the unit `direction` the contents first change, to a millionth; up to 1024. */
double distance_to_change(const Bsp *bsp, int model, int hull, Vec3 from, Vec3 direction);
