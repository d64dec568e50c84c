/* Each pass, blocks of luxels shine what they gained in the last one. That light changes slowly, so it is
 * measured at every other luxel. */
#include "quake3.h"
#include "rad/bounce/virtual_lights.h"

enum { MAX_VIRTUAL_LIGHTS = 16384, CHARTS_PER_TASK = 16, COARSE = 2 };
#define REFLECTANCE (140.625 / 255)
#define BLOCK_UNITS 128
#define CUTOFF 0.002f

/* A luxel on the border of its surfaces stands for about half as much of them. */
static float coverage_of(const Chart *chart, int luxel) {
    int x = luxel % chart->width, y = luxel / chart->width;
    const int *at = &chart->owners[luxel];
    if (*at < 0) return 0;
    bool inside_x = x && x + 1 < chart->width && at[-1] >= 0 && at[1] >= 0,
         inside_y = y && y + 1 < chart->height && at[-chart->width] >= 0 && at[chart->width] >= 0;
    return (inside_x ? 1 : 0.5f) * (inside_y ? 1 : 0.5f);
}

/* The block from (left, top) on shines from the sample nearest to the middle of its light, among those that
 * have a fair share of it: a dark one may be behind a wall. */
static Light virtual_light_of(const Quake3Bake *bake, const Chart *chart, int left, int top, int side,
                              double luxel_area) {
    const Samples *samples = &chart->samples;
    Rgb sum = rgb_grey(0);
    Vec3 middle = vec3_splat(0);
    double weights = 0, min = INFINITY;
    int count = 0, nearest = -1;
    for (int pass = 0; pass < 2 && (!pass || weights > 0); pass++) {
        for (int y = top; y < min_int(top + side, chart->height); y++) {
            for (int i = y * chart->width + left; i < y * chart->width + min_int(left + side, chart->width);
                 i++) {
                if (!samples->live[i]) continue;
                Vec3 point = vec3_of_floats(samples->items[i].point);
                const ShaderMaterial *material = bake->draw_surfaces[chart->owners[i]].material;
                Rgb light =
                    rgb_scale(rgb_mul(rgb_max(chart->gained[i], rgb_grey(0)), material->colour),
                              coverage_of(chart, i) * (float)max_of(material->shader.bounce_scale, 0));
                if (pass) {
                    double distance = vec3_distance(point, vec3_scale(middle, 1 / weights));
                    if (distance < min && 2.0 * rgb_top(light) * count >= weights)
                        min = distance, nearest = i;
                    continue;
                }
                sum = rgb_add(sum, light);
                middle = vec3_along(middle, point, rgb_top(light));
                weights += rgb_top(light);
                count++;
            }
        }
    }
    if (nearest < 0) return (Light){.colour = {0, 0, 0}};
    Light light = area_light_default(vec3_of_floats(samples->items[nearest].normal));
    light_place(&light, vec3_of_floats(samples->items[nearest].point));
    light.colour = rgb_scale(sum, (float)(REFLECTANCE * bake->options->bounce_scale * luxel_area / PI));
    light.distance_min = (float)max_of(sqrt(count * luxel_area / 2), BLOCK_UNITS / 4.0);
    return light;
}

static double luxel_area_of(const Quake3Bake *bake, const Chart *chart) {
    double area = 0, covered = 0;
    for (int i = 0; i < chart->draw_surfaces.count; i++) {
        const Triangles *mesh = &bake->draw_surfaces[chart->draw_surfaces.items[i]].mesh;
        for (const int *at = mesh->indices; at < mesh->indices + mesh->index_count; at += 3)
            area += vec3_length(
                triangle_area_vector(&mesh->points[at[0]], &mesh->points[at[1]], &mesh->points[at[2]]));
    }
    for (int i = 0; i < chart->width * chart->height; i++) covered += coverage_of(chart, i);
    return area / max_of(covered, 1);
}

typedef struct {
    Quake3Bake *bake;
    Arena **arenas;
    Lights *found; /* by task */
} LightFinder;

static void find_virtual_lights(void *context, int task, Worker *worker) {
    const LightFinder *pass = context;
    const Quake3Bake *bake = pass->bake;
    for (int i = task * CHARTS_PER_TASK; i < min_int((task + 1) * CHARTS_PER_TASK, bake->charts.count); i++) {
        const Chart *chart = &bake->charts.items[i];
        if (chart->by_vertex) continue;
        int side = (int)clamp_to(BLOCK_UNITS / chart->units / (chart->kin.count ? 1 : 2), 1, IBSP_PAGE_SIDE);
        double luxel_area = luxel_area_of(bake, chart);
        for (int top = 0; top < chart->height; top += side) {
            for (int left = 0; left < chart->width; left += side) {
                Light light = virtual_light_of(bake, chart, left, top, side, luxel_area);
                if (rgb_top(light.colour) > 0)
                    ARRAY_PUSH(pass->arenas[worker->index], &pass->found[task], light);
            }
        }
    }
}

/* The faint ones are sampled systematically, each that stays carrying the light of those left out. */
static Lights thin_out(Arena *arena, const Lights *found, int tasks) {
    double total = 0, owed = 0.5;
    for (int i = 0; i < tasks; i++)
        for (int k = 0; k < found[i].count; k++) total += rgb_top(found[i].items[k].colour);
    Lights kept = {0};
    for (int i = 0; i < tasks; i++) {
        for (int k = 0; k < found[i].count; k++) {
            Light light = found[i].items[k];
            double chance = min_of(rgb_top(light.colour) * (double)MAX_VIRTUAL_LIGHTS / total, 1);
            if ((owed += chance) < 1) continue;
            owed -= 1;
            light.colour = rgb_scale(light.colour, (float)(1 / chance));
            ARRAY_PUSH(arena, &kept, light);
        }
    }
    return kept;
}

static LightSet make_virtual_lights(Arena *arena, void *context) {
    Quake3Bake *bake = context;
    int tasks = (bake->charts.count + CHARTS_PER_TASK - 1) / CHARTS_PER_TASK;
    LightFinder pass = {bake, pool_arenas(bake->scene->pool, arena), ARENA_NEW(arena, Lights, tasks)};
    pool_for(bake->scene->pool, NULL, tasks, find_virtual_lights, &pass);
    Lights lights = thin_out(arena, pass.found, tasks);
    LightSet set = light_set_build(arena, bake->scene, &lights, CUTOFF, (Tolerance){3, 0});
    if (bake->options->bounces_into_grid) quake3_add_grid_lights(bake, &lights, CUTOFF);
    return set;
}

/* Sample (x, y) stands for luxel (2x, 2y), or for one beside it that is open, or at least live. */
static Samples coarse_samples(Arena *arena, const Samples *fine, const bool *open) {
    Samples coarse = *fine,
            room = samples_create(arena, NULL, fine->width / COARSE + 1, fine->height / COARSE + 1, 1);
    coarse.items = room.items;
    coarse.live = room.live;
    coarse.width = room.width;
    coarse.height = room.height;
    for (int i = 0; i < samples_count(&coarse); i++) {
        for (int k = 0; k < 2 * COARSE * COARSE && !coarse.live[i]; k++) {
            int x = min_int(i % coarse.width * COARSE + k % COARSE, fine->width - 1),
                y = min_int(i / coarse.width * COARSE + k / COARSE % COARSE, fine->height - 1);
            if ((coarse.live[i] = (k < COARSE * COARSE ? open : fine->live)[y * fine->width + x]))
                coarse.items[i] = fine->items[y * fine->width + x];
        }
    }
    return coarse;
}

/* Then all the coarse samples round it are on its side of any wall. */
static bool is_in_the_open(const Chart *chart, int x, int y) {
    for (int row = y - y % COARSE; row <= min_int(y + y % COARSE, chart->height - 1); row++)
        for (int column = x - x % COARSE; column <= min_int(x + x % COARSE, chart->width - 1); column++)
            if (!chart->open[row * chart->width + column]) return false;
    return true;
}

/* Here a luxel gets its bounce. */
static void receive_bounce(Worker *worker, void *context, int index, const LightSet *lights, int bounce) {
    const Quake3Bake *bake = context;
    Chart *chart = &bake->charts.items[index];
    LightSet set = *lights;
    Arena *scratch = worker->scratch;
    Samples samples =
        chart->by_vertex ? chart->samples : coarse_samples(scratch, &chart->samples, chart->open);
    Rgb *light = chart_shine(worker, bake, chart, PASS_DIRECT + bounce, &(LightSets){&set, 1, 1}, &samples);
    bool has_walls = !chart->by_vertex && !is_unbroken(chart->open, chart->width, chart->height);
    if (!chart->by_vertex) fill_unknown(scratch, light, samples.live, samples.width, samples.height);
    for (int y = 0, i = 0; y < chart->height; y++) {
        for (int x = 0; x < chart->width; x++, i++) {
            chart->gained[i] = chart->by_vertex ? light[i]
                               : has_walls && !is_in_the_open(chart, x, y)
                                   ? light[y / COARSE * samples.width + x / COARSE]
                                   : value_between(light, samples.width, samples.height, (float)x / COARSE,
                                                   (float)y / COARSE);
            chart->light[i] = rgb_add(chart->light[i], chart->gained[i]);
        }
    }
}

void quake3_bounce(void *context) {
    Quake3Bake *bake = context;
    const VirtualLightRules rules = {bake->options->bounces, make_virtual_lights, receive_bounce};
    bounce_by_virtual_lights(bake->scene, &rules, bake);
}
