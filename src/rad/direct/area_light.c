/* A glowing face is cut into cells, and from afar each shines as a point. Close by, that would show as a
 * row of bright spots, so the cell also keeps its outline, over which the shading kernel integrates. A
 * cell may be partly inside a wall, and then gives only the share of its light that is in the open. */
#include "area_light.h"
#include "core/base/exact_math.h"

#define NEAR_RADII 4 /* within this many of its radii, a cell is too near to count as a point */

Light area_light_default(Vec3 normal) {
    Light light = light_default();
    light.falloff = FALLOFF_SQUARE;
    light.distance_scale = 1;
    light.distance_min = 0.1f;
    store_floats(light.axis, normal);
    light.axis_base = 0;
    light.axis_slope = 1;
    light_set_cone(&light, 0, 0);
    return light;
}

/* Probes the centre and the middle of each triangle round it. Returns the share of them that is not buried,
 * and sets `origin` to the first such. */
static double find_clearance(const LocalTree *local_tree, const Cell *cell, Vec3 lift, Vec3 *origin) {
    int count = cell->outline.count, clear = 0;
    for (int i = -1; i < count; i++) {
        Vec3 probe = cell->centre;
        if (i >= 0)
            probe = vec3_scale(
                vec3_add(probe, vec3_add(cell->outline.points[i], cell->outline.points[(i + 1) % count])),
                1.0 / 3);
        probe = vec3_add(probe, lift);
        if (local_tree_is_clear(local_tree, probe, SAMPLE_CLEARANCE) && !clear++) *origin = probe;
    }
    return clear / (count + 1.0);
}

static void set_outline(Arena *arena, Light *light, const Cell *cell) {
    float(*outline)[3] = arena_alloc(arena, (size_t)cell->outline.count, sizeof *outline);
    double radius = 0;
    for (int i = 0; i < cell->outline.count; i++) {
        store_floats(outline[i], cell->outline.points[i]);
        radius = max_of(radius, vec3_distance(cell->outline.points[i], cell->centre));
    }
    light->outline = (const float(*)[3])outline;
    light->corner_count = cell->outline.count;
    light->outline_range = (float)(NEAR_RADII * radius);
    light->outline_gain = (float)(PI / cell->area);
}

bool area_light_fit(Arena *arena, Light *light, const Cell *cell, const LocalTree *local_tree,
                    bool exact_when_near) {
    Vec3 origin = cell->centre, lift = vec3_scale(vec3_of_floats(light->axis), SAMPLE_LIFT);
    double area = cell->area * find_clearance(local_tree, cell, lift, &origin);
    if (area <= 0) return false;
    store_floats(light->centre, cell->centre);
    store_floats(light->origin, origin);
    light->colour = rgb_scale(light->colour, (float)(area / PI));
    if (exact_when_near)
        set_outline(arena, light, cell);
    else
        light->distance_min = (float)sqrt(cell->area / (0.4 * PI));
    return true;
}
