/* Bounced light changes slowly, so it is worked out only on a coarse grid of patches. A luxel gets its
 * bounce in patches_spread: a mean of the patches round it, weighted by their distance in the world. Two
 * faces that join smoothly use the same patches and weights along their edge, so there is no seam; and the
 * mean also evens out the noise of the rays that lit the patches. */
#include "patches.h"
#include "rad/direct/area_light.h"

enum { MAX_CELLS = 64, MAX_NEARBY_SURFACES = 128, MAX_CROSSINGS = 12 };

#define KERNEL_CELLS 1.5 /* the kernel's radius */

void style_sums_add_light(StyleSums *sums, const PatchLight *light) {
    style_sums_add(sums, 0, light->plain);
    for (int i = 0; i < light->count; i++) style_sums_add(sums, light->styles[i], light->styled[i]);
}

PatchLight style_sums_brightest(const StyleSums *sums) {
    PatchLight light = {.plain = sums->sums[0]};
    for (int style = 1; style < PATCH_STYLE_LIMIT && sums->used >> style; style++) {
        if (!(sums->used >> style & 1) || rgb_top(sums->sums[style]) < 1e-5f) continue;
        int slot = light.count;
        if (light.count < PATCH_STYLES) {
            light.count++;
        } else {
            slot = 0;
            for (int i = 1; i < PATCH_STYLES; i++)
                slot = rgb_top(light.styled[i]) < rgb_top(light.styled[slot]) ? i : slot;
            if (rgb_top(light.styled[slot]) >= rgb_top(sums->sums[style])) continue;
        }
        light.styles[slot] = (uint8_t)style;
        light.styled[slot] = sums->sums[style];
    }
    return light;
}

typedef struct {
    const Scene *scene;
    const double *cell_units;
    PatchGrid *grids;
} Planner;

static void plan_grid(void *context, int index, Worker *worker) {
    (void)worker;
    const Planner *planner = context;
    const Surface *surface = &planner->scene->surfaces[index];
    PatchGrid *grid = &planner->grids[index];
    *grid = (PatchGrid){0};
    if (!surface->lit) return;
    grid->cells = surface_cell_grid(surface, planner->cell_units[index], MAX_CELLS);
    double widest =
        min_of(planner->cell_units[index], 1024) / 2; /* small faces still blend with their neighbours */
    for (int axis = 0; axis < 2; axis++)
        widest = max_of(widest, grid->cells.size[axis] * vec3_length(surface->luxel_grid.step[axis]));
    grid->radius = (float)(KERNEL_CELLS * widest);
    grid->count = grid->cells.columns * grid->cells.rows;
}

Patches patches_create(const Scene *scene, const double *cell_units) {
    Patches patches = {.grids = ARENA_RAW(scene->arena, PatchGrid, scene->surface_count)};
    scene_for_surfaces(scene, NULL, plan_grid, &(Planner){scene, cell_units, patches.grids});
    for (int i = 0; i < scene->surface_count; i++) {
        patches.grids[i].first = patches.count;
        patches.count += patches.grids[i].count;
    }
    patches.items = ARENA_RAW(scene->arena, Patch, patches.count);
    for (int i = 0; i < scene->surface_count; i++)
        patches.grids[i].items = patches.items + patches.grids[i].first;
    return patches;
}

static bool take_nearest_sample(Patch *patch, const Samples *samples, double reach) {
    Vec3 wanted = patch->point;
    bool found = false;
    for (int i = 0; i < samples_count(samples); i++) {
        if (!samples->live[i]) continue;
        Vec3 point = vec3_of_floats(samples->items[i].point);
        double distance = vec3_distance(point, wanted);
        if (distance >= reach) continue;
        reach = distance;
        patch->point = point;
        found = true;
    }
    return found;
}

void patches_place(Arena *scratch, Patches *patches, const Scene *scene, int surface,
                   const LocalTree *local_tree, const Samples *samples) {
    const PatchGrid *grid = &patches->grids[surface];
    const Cell *cells = surface_cells(scratch, &scene->surfaces[surface], &grid->cells);
    for (int i = 0; i < grid->count; i++) {
        Patch *patch = &grid->items[i];
        *patch =
            (Patch){.point = vec3_along(cells[i].centre, scene->surfaces[surface].plane.normal, SAMPLE_LIFT),
                    .surface = surface};
        if (cells[i].area > 0 && (local_tree_is_clear(local_tree, patch->point, SAMPLE_CLEARANCE) ||
                                  take_nearest_sample(patch, samples, grid->radius / 2)))
            patch->area = (float)cells[i].area;
    }
}

Samples patches_as_samples(Arena *arena, const Patches *patches, const Scene *scene, int surface) {
    const PatchGrid *grid = &patches->grids[surface];
    Samples samples = samples_create(arena, &scene->surfaces[surface], grid->cells.columns,
                                     (grid->count + grid->cells.columns - 1) / grid->cells.columns, 1);
    for (int i = 0; i < grid->count; i++)
        if (grid->items[i].area > 0)
            samples_set(&samples, i, grid->items[i].point, scene->surfaces[surface].plane.normal);
    return samples;
}

/* The mean over a cell of luxels that each fill a square round their point. */
static Rgb cell_mean(const Rgb *values, const LuxelGrid *luxel_grid, const CellGrid *cells, int column,
                     int row) {
    double left = cells->start[0] + column * cells->size[0] + 0.5, right = left + cells->size[0];
    double top = cells->start[1] + row * cells->size[1] + 0.5, bottom = top + cells->size[1];
    Rgb sum = {0, 0, 0};
    for (int y = max_int((int)top, 0); y < bottom && y < luxel_grid->height; y++) {
        double height = (min_of(bottom, y + 1) - max_of(top, y)) / (cells->size[0] * cells->size[1]);
        for (int x = max_int((int)left, 0); x < right && x < luxel_grid->width; x++)
            sum = rgb_add_scaled(sum, values[y * luxel_grid->width + x],
                                 (float)(height * (min_of(right, x + 1) - max_of(left, x))));
    }
    return sum;
}

/* Where the luxels of a patch lie, on a surface with walls. */
typedef struct {
    int left, top, right, bottom, count;
} LuxelSpan;

static Rgb side_mean(const Rgb *values, const LuxelGrid *luxel_grid, const int *of_luxel, int patch,
                     LuxelSpan span) {
    Rgb sum = {0, 0, 0};
    for (int y = span.top; y <= span.bottom; y++)
        for (int i = y * luxel_grid->width + span.left; i <= y * luxel_grid->width + span.right; i++)
            if (of_luxel[i] == patch) sum = rgb_add(sum, values[i]);
    return rgb_scale(sum, 1 / (float)span.count);
}

static const LuxelSpan *measure_sides(Arena *scratch, const PatchGrid *grid, const LuxelGrid *luxel_grid) {
    LuxelSpan *spans = ARENA_NEW(scratch, LuxelSpan, grid->count);
    for (int y = 0, i = 0; y < luxel_grid->height; y++) {
        for (int x = 0; x < luxel_grid->width; x++, i++) {
            if (grid->of_luxel[i] < 0) continue;
            LuxelSpan *span = &spans[grid->of_luxel[i]];
            if (!span->count) *span = (LuxelSpan){x, y, x};
            *span =
                (LuxelSpan){min_int(span->left, x), span->top, max_int(span->right, x), y, span->count + 1};
        }
    }
    return spans;
}

void patches_set_direct(Arena *scratch, Patches *patches, const Scene *scene, int surface,
                        const Layers *luxels) {
    const PatchGrid *grid = &patches->grids[surface];
    const LuxelGrid *luxel_grid = &scene->surfaces[surface].luxel_grid;
    const LuxelSpan *spans = grid->of_luxel ? measure_sides(scratch, grid, luxel_grid) : NULL;
    for (int i = 0; i < grid->count; i++) {
        StyleSums sums;
        style_sums_clear(&sums);
        for (const Layer *layer = luxels->items; layer && layer < luxels->items + luxels->count; layer++)
            style_sums_add(&sums, layer->style,
                           spans ? side_mean(layer->values, luxel_grid, grid->of_luxel, i, spans[i])
                                 : cell_mean(layer->values, luxel_grid, &grid->cells, i % grid->cells.columns,
                                             i / grid->cells.columns));
        grid->items[i].direct = style_sums_brightest(&sums);
    }
}

void patches_add_own(Patches *patches, int surface, const Layers *layers) {
    for (int i = 0; i < patches->grids[surface].count; i++) {
        PatchLight *own = &patches->grids[surface].items[i].own;
        StyleSums sums;
        style_sums_clear(&sums);
        style_sums_add_light(&sums, own);
        for (int k = 0; k < layers->count; k++)
            style_sums_add(&sums, layers->items[k].style, layers->items[k].values[i]);
        *own = style_sums_brightest(&sums);
    }
}

static double squared_gap(Box a, Box b) {
    Vec3 gap = vec3_max(vec3_max(vec3_sub(a.min, b.max), vec3_sub(b.min, a.max)), vec3_splat(0));
    return vec3_dot(gap, gap);
}

/* A floor may be smooth all the way round the end of a wall, but light must not be borrowed through the wall.
 */
static bool is_in_reach(const Scene *scene, const Surface *surface, const Patch *patch, float radius) {
    if (squared_gap(surface->box, (Box){patch->point, patch->point}) >= radius * radius) return false;
    Vec3 on_plane =
        vec3_along(patch->point, surface->plane.normal, -plane_distance(surface->plane, patch->point));
    return vec3_length(
               surface_land(scene->surfaces, surface, on_plane, CROSS_BY_UNFOLDING, MAX_CROSSINGS).pull) < 1;
}

/* The surfaces within reach by way of smooth edges, `surface` first. */
static int list_joined(const Patches *patches, const Scene *scene, int surface, int *joined) {
    const Surface *home = &scene->surfaces[surface];
    int count = 0;
    joined[count++] = surface;
    for (int at = 0; at < count; at++) {
        const Surface *from = &scene->surfaces[joined[at]];
        for (int i = 0; i < from->edge_count && count < MAX_NEARBY_SURFACES; i++) {
            if (!from->edges[i].smooth) continue;
            int next = from->edges[i].across, seen = 0;
            while (seen < count && joined[seen] != next) seen++;
            double radius = patches->grids[next].radius;
            if (seen == count && squared_gap(home->box, scene->surfaces[next].box) < radius * radius &&
                vec3_dot(home->plane.normal, scene->surfaces[next].plane.normal) > 0.3)
                joined[count++] = next;
        }
    }
    return count;
}

void patches_find_neighbours(Worker *worker, Patches *patches, const Scene *scene, int surface) {
    int joined[MAX_NEARBY_SURFACES], count = list_joined(patches, scene, surface, joined);
    IntArray found = {0};
    for (int at = 0; at < count; at++) {
        const PatchGrid *grid = &patches->grids[joined[at]];
        for (int i = grid->first; i < grid->first + grid->count; i++)
            if (patches->items[i].area > 0 &&
                (!at || is_in_reach(scene, &scene->surfaces[surface], &patches->items[i], grid->radius)))
                ARRAY_PUSH(worker->scratch, &found, i);
    }
    patches->grids[surface].neighbours =
        (IntArray){ARENA_COPY(worker->keep, int, found.items, found.count), found.count, found.count};
}

static float nearness(float squared_distance, float inverse_squared_radius) {
    float rest = max_float(1 - squared_distance * inverse_squared_radius, 0);
    return rest * rest * rest;
}

/* Falls to a half at about 17 degrees, so that a pillar keeps its light and dark sides. */
static float likeness(Vec3 a, Vec3 b) {
    float cosine = max_float((float)vec3_dot(a, b), 0);
    for (int i = 0; i < 4; i++) cosine *= cosine;
    return cosine;
}

float patch_influence(const Patches *patches, const Scene *scene, int patch, Vec3 point, Vec3 normal) {
    const Patch *item = &patches->items[patch];
    float inverse = 1 / (patches->grids[item->surface].radius * patches->grids[item->surface].radius);
    Vec3 offset = vec3_sub(point, item->point);
    float weight = nearness((float)vec3_dot(offset, offset), inverse);
    return weight > 0
               ? weight * item->area * inverse * likeness(normal, scene->surfaces[item->surface].plane.normal)
               : 0;
}

typedef struct {
    Arena *arena;
    const Patches *patches;
    const Scene *scene;
    const Surface *surface;
    const Vec3 *normals;
    Layers layers;
    float *totals; /* of the weights at each luxel */
    PatchSides sides;
} Spreader;

typedef struct {
    Rgb *values[1 + PATCH_STYLES];
    const PatchLight *light;
} Targets;

static Targets targets_for(Spreader *spreader, const PatchLight *light) {
    Targets targets = {{layers_get(spreader->arena, &spreader->layers, 0, ROLE_ADD)}, light};
    for (int i = 0; i < light->count; i++)
        targets.values[1 + i] = layers_get(spreader->arena, &spreader->layers, light->styles[i], ROLE_ADD);
    return targets;
}

static inline void add_weighted(Spreader *spreader, const Targets *targets, int luxel, float weight) {
    spreader->totals[luxel] += weight;
    targets->values[0][luxel] = rgb_add_scaled(targets->values[0][luxel], targets->light->plain, weight);
    for (int i = 0; i < targets->light->count; i++)
        targets->values[1 + i][luxel] =
            rgb_add_scaled(targets->values[1 + i][luxel], targets->light->styled[i], weight);
}

/* The weights are those of patch_influence. */
static void spread_patch(Spreader *spreader, const Patch *patch) {
    const LuxelGrid *luxel_grid = &spreader->surface->luxel_grid;
    float radius = spreader->patches->grids[patch->surface].radius, inverse = 1 / (radius * radius);
    Vec3 normal = spreader->scene->surfaces[patch->surface].plane.normal;
    float scale =
        patch->area * inverse * (spreader->normals ? 1 : likeness(normal, spreader->surface->plane.normal));
    Targets targets = targets_for(spreader, &patch->own);
    double step_squared = vec3_dot(luxel_grid->step[0], luxel_grid->step[0]);
    for (int y = 0; y < luxel_grid->height; y++) {
        Vec3 offset = vec3_sub(patch->point, luxel_grid_point(luxel_grid, 0, y));
        double middle = vec3_dot(offset, luxel_grid->step[0]) / step_squared;
        double min = vec3_dot(offset, offset) - middle * middle * step_squared, room = radius * radius - min;
        if (room <= 0) continue;
        double half = sqrt(room / step_squared);
        int end = (int)clamp_to(middle + half + 1, 0, luxel_grid->width);
        for (int x = (int)clamp_to(middle - half + 1, 0, luxel_grid->width); x < end; x++) {
            if (spreader->sides.of_luxel && !patch_is_on_side(&spreader->sides, patch, x, y)) continue;
            int luxel = y * luxel_grid->width + x;
            float weight =
                scale * nearness((float)(min + (x - middle) * (x - middle) * step_squared), inverse);
            add_weighted(spreader, &targets, luxel,
                         spreader->normals ? weight * likeness(normal, spreader->normals[luxel]) : weight);
        }
    }
}

static void take_nearest_patch(Spreader *spreader, const IntArray *neighbours, int luxel) {
    const LuxelGrid *luxel_grid = &spreader->surface->luxel_grid;
    int row = luxel / luxel_grid->width;
    Vec3 point = luxel_grid_point(luxel_grid, luxel % luxel_grid->width, row);
    const Patch *nearest = NULL;
    double min = INFINITY;
    const PatchSides *sides = &spreader->sides;
    if (sides->of_luxel && sides->of_luxel[luxel] >= 0)
        nearest = &sides->grid->items[sides->of_luxel[luxel]], min = 0;
    for (int i = 0; i < neighbours->count && min > 0; i++) {
        const Patch *patch = &spreader->patches->items[neighbours->items[i]];
        Vec3 offset = vec3_sub(patch->point, point);
        if (vec3_dot(offset, offset) < min) min = vec3_dot(offset, offset), nearest = patch;
    }
    if (!nearest) return;
    Targets targets = targets_for(spreader, &nearest->own);
    add_weighted(spreader, &targets, luxel, 1);
}

static void fill_buried(Arena *scratch, const Scene *scene, const Surface *surface, const PatchGrid *grid,
                        const Layers *layers) {
    const bool *open = patches_open_luxels(scratch, grid, layers->size);
    LuxelGrid luxel_grid = luxel_grid_lifted(surface, SAMPLE_LIFT);
    Seals seals = seals_find(scratch, scratch, scene, &luxel_grid, open, false);
    for (int i = 0; i < layers->count; i++) {
        fill_unknown(scratch, layers->items[i].values, open, luxel_grid.width, luxel_grid.height);
        seals_apply(&seals, layers->items[i].values);
    }
}

Layers patches_spread(Arena *arena, const Patches *patches, const Scene *scene, int surface,
                      const Vec3 *normals, bool blend) {
    const IntArray *neighbours = &patches->grids[surface].neighbours;
    const int *of_luxel = patches->grids[surface].of_luxel;
    int size = luxel_grid_size(&scene->surfaces[surface].luxel_grid);
    Spreader spreader = {arena,
                         patches,
                         scene,
                         &scene->surfaces[surface],
                         normals,
                         {.size = size},
                         ARENA_NEW(arena, float, size),
                         patch_sides_of(arena, patches, scene, surface)};
    for (int i = 0; i < neighbours->count && blend; i++)
        spread_patch(&spreader, &patches->items[neighbours->items[i]]);
    for (int luxel = 0; luxel < size; luxel++) {
        if (of_luxel && of_luxel[luxel] < 0) continue;
        if (spreader.totals[luxel] < 1e-12f) take_nearest_patch(&spreader, neighbours, luxel);
        for (int i = 0; i < spreader.layers.count; i++)
            spreader.layers.items[i].values[luxel] =
                rgb_scale(spreader.layers.items[i].values[luxel], 1 / spreader.totals[luxel]);
    }
    if (of_luxel)
        fill_buried(arena, scene, &scene->surfaces[surface], &patches->grids[surface], &spreader.layers);
    return spreader.layers;
}
