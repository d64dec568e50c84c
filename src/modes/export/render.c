/* A depth buffer, at twice the picture's size. Edges are tested in homogeneous coordinates (Olano and Greer,
 * 1997), so no triangle is clipped, and neighbours leave no crack. */
#include "render.h"
#include "core/base/each.h"
#include "core/base/exact_math.h"

#define NEAREST 0.5
#define LINE_LUXELS 0.07
enum { OVERSAMPLING = 2, BACKGROUND = 24 };

typedef struct {
    const MeshScene *scene;
    Vec3 eye, right, down, ahead;
    double zoom; /* pixels for each unit; in perspective, at a depth of 1 */
    bool is_flat;
    Image image;
    float *depths;
} Canvas;

typedef struct {
    const MeshNode *node;
    const MeshMaterial *material;
    const MeshVertex *corners[3];
} Triangle;

/* In bytes; `at` is in pictures, which repeat. */
static void sample(Image image, const double at[2], double colour[4]) {
    double x = (at[0] - floor(at[0])) * image.width + image.width - 0.5,
           y = (at[1] - floor(at[1])) * image.height + image.height - 0.5;
    for (int c = 0; c < 4; c++) colour[c] = image.pixels ? 0 : 128 + 127 * (c == 3);
    for (int i = 0; i < 4 && image.pixels; i++) {
        const uint8_t *pixel =
            image_pixel(image, ((int)x + i % 2) % image.width, ((int)y + i / 2) % image.height);
        double weight = fabs(x - (int)x - !(i % 2)) * fabs(y - (int)y - !(i / 2));
        for (int c = 0; c < 4; c++) colour[c] += weight * pixel[c];
    }
}

/* False where the texture is clear. */
static bool shade(const Canvas *canvas, const Triangle *triangle, Vec3 weights, uint8_t *pixel) {
    const MeshScene *scene = canvas->scene;
    double uv[2] = {0}, lightmap_uv[2] = {0}, texel[4], light[4];
    for (int i = 0; i < 6; i++) {
        uv[i % 2] += weights.at[i / 2] * triangle->corners[i / 2]->uv[i % 2];
        lightmap_uv[i % 2] += weights.at[i / 2] * triangle->corners[i / 2]->lightmap_uv[i % 2];
    }
    sample(triangle->material->image, uv, texel);
    if (texel[3] < 128) return false;
    sample(scene->lightmap, lightmap_uv, light);
    double unlit = mesh_even_light(triangle->corners[0]), opacity = triangle->node->opacity;
    bool is_line = scene->shows_luxels && scene->lightmap.pixels &&
                   min_of(fmod(lightmap_uv[0] * scene->lightmap.width, 1),
                          fmod(lightmap_uv[1] * scene->lightmap.height, 1)) < LINE_LUXELS;
    for (int c = 0; c < 3; c++) {
        double value = texel[c] * 255 / texel[3] *
                       (scene->lightmap.pixels ? light[c] * scene->lightmap_scale / 255 : unlit);
        if (is_line) value = 0.6 * min_of(value, 255) + (c ? 50 : 0);
        pixel[c] = (uint8_t)min_of(min_of(value, 255) * opacity +
                                       pixel[c] * (triangle->node->is_additive ? 1 : 1 - opacity) + 0.5,
                                   255);
    }
    return true;
}

static bool is_clear(const MeshNode *node) { return node->opacity < 1 || node->is_additive; }

/* The pixels that the part beyond NEAREST may cover. */
static Box screen_box(const Canvas *canvas, const Vec3 corners[3]) {
    Box box = box_empty();
    for (int i = 0; i < 3; i++) {
        Vec3 a = corners[i], b = corners[(i + 1) % 3];
        if (a.z >= NEAREST) box = box_add(box, vec3_scale(a, 1 / a.z));
        if ((a.z < NEAREST) != (b.z < NEAREST))
            box = box_add(box, vec3_scale(vec3_lerp(a, b, (NEAREST - a.z) / (b.z - a.z)), 1 / NEAREST));
    }
    Vec3 size = vec3(canvas->image.width, canvas->image.height, 0);
    box = box_move(box, vec3_scale(size, 0.5));
    return (Box){vec3_min(vec3_max(box.min, vec3_splat(0)), size),
                 vec3_max(vec3_min(box.max, size), vec3_splat(0))};
}

static void draw_triangle(const Canvas *canvas, const Triangle *triangle) {
    Vec3 corners[3], edges[3], depths;
    for (int i = 0; i < 3; i++) {
        Vec3 to = vec3_sub(vec3_add(vec3_of_floats(triangle->corners[i]->position), triangle->node->origin),
                           canvas->eye);
        depths.at[i] = vec3_dot(to, canvas->ahead);
        corners[i] = vec3(vec3_dot(to, canvas->right) * canvas->zoom,
                          vec3_dot(to, canvas->down) * canvas->zoom, canvas->is_flat ? 1 : depths.at[i]);
    }
    for (int i = 0; i < 3; i++) edges[i] = vec3_cross(corners[(i + 2) % 3], corners[(i + 1) % 3]);
    if (!(vec3_dot(edges[0], corners[0]) > 0)) return;
    Box box = screen_box(canvas, corners);
    Image image = canvas->image;
    for (int y = (int)box.min.y; y < box.max.y; y++) {
        for (int x = (int)box.min.x; x < box.max.x; x++) {
            Vec3 ray = vec3(x + 0.5 - image.width / 2.0, y + 0.5 - image.height / 2.0, 1);
            Vec3 weights = vec3(vec3_dot(edges[0], ray), vec3_dot(edges[1], ray), vec3_dot(edges[2], ray));
            if (weights.x < 0 || weights.y < 0 || weights.z < 0) continue;
            weights = vec3_scale(weights, 1 / (weights.x + weights.y + weights.z));
            float depth = (float)vec3_dot(weights, depths),
                  *nearest = &canvas->depths[(size_t)y * (size_t)image.width + (size_t)x];
            if (depth < *nearest && shade(canvas, triangle, weights, image_pixel(image, x, y)) &&
                !is_clear(triangle->node))
                *nearest = depth;
        }
    }
}

static void draw_node(const Canvas *canvas, const MeshNode *node) {
    FOR_EACH (const Mesh, mesh, node->meshes) {
        Triangle triangle = {node, &canvas->scene->materials.items[mesh->material]};
        for (int i = 0; i < mesh->indices.count && !(canvas->is_flat && triangle.material->is_sky); i++) {
            triangle.corners[i % 3] = &mesh->vertices.items[mesh->indices.items[i]];
            if (i % 3 == 2) draw_triangle(canvas, &triangle);
        }
    }
}

static void shrink(Image large, Image small) {
    enum { SAMPLES = OVERSAMPLING * OVERSAMPLING };
    for (int at = 0; at < small.width * small.height; at++) {
        int x = at % small.width, y = at / small.width;
        for (int c = 0; c < 4; c++) {
            int sum = SAMPLES / 2;
            for (int i = 0; i < SAMPLES; i++)
                sum += image_pixel(large, OVERSAMPLING * x + i % OVERSAMPLING,
                                   OVERSAMPLING * y + i / OVERSAMPLING)[c];
            image_pixel(small, x, y)[c] = (uint8_t)(c < 3 ? sum / SAMPLES : 255);
        }
    }
}

static Image draw(Arena *arena, Canvas canvas, int width, int height) {
    Arena *scratch = arena_create_child(arena);
    canvas.zoom *= OVERSAMPLING;
    Image large = canvas.image = image_create(scratch, OVERSAMPLING * width, OVERSAMPLING * height);
    size_t count = (size_t)large.width * (size_t)large.height;
    canvas.depths = ARENA_RAW(scratch, float, count);
    memset(large.pixels, BACKGROUND, 4 * count);
    for (size_t i = 0; i < count; i++) canvas.depths[i] = INFINITY;
    for (int clear = 0; clear < 2; clear++)
        FOR_EACH (const MeshNode, node, canvas.scene->nodes)
            if (node->opacity > 0 && is_clear(node) == clear) draw_node(&canvas, node);
    Image image = image_create(arena, width, height);
    shrink(large, image);
    arena_destroy(scratch);
    return image;
}

Image render_view(Arena *arena, const MeshScene *scene, Viewpoint eye, double fov_degrees, int width,
                  int height) {
    Vec3 sines, cosines;
    for (int i = 0; i < 3; i++) {
        sines.at[i] = exact_sin_degrees(fmod(eye.angles.at[i], 360));
        cosines.at[i] = exact_cos_degrees(fmod(eye.angles.at[i], 360));
    }
    Vec3 ahead = vec3(cosines.x * cosines.y, cosines.x * sines.y, -sines.x),
         level = vec3(sines.y, -cosines.y, 0);
    Vec3 right = vec3_along(vec3_scale(level, cosines.z), vec3_cross(ahead, level), sines.z);
    double zoom = width / 2.0 * exact_cos_degrees(fov_degrees / 2) / exact_sin_degrees(fov_degrees / 2);
    return draw(arena, (Canvas){scene, eye.origin, right, vec3_cross(ahead, right), ahead, zoom}, width,
                height);
}

Overview render_overview(Arena *arena, const MeshScene *scene, int width, int height) {
    Box box = box_empty();
    const Meshes *world = &scene->nodes.items[0].meshes;
    FOR_EACH (const Mesh, mesh, *world)
        for (int i = 0; i < mesh->vertices.count && !scene->materials.items[mesh->material].is_sky; i++)
            box = box_add(box, vec3_of_floats(mesh->vertices.items[i].position));
    Overview overview = {.centre = box_centre(box)};
    overview.units_per_pixel = 1.02 * max_of(max_of(box_size(box).x / width, box_size(box).y / height), 0.01);
    Canvas canvas = {
        scene, overview.centre, vec3(1, 0, 0), vec3(0, -1, 0), vec3(0, 0, -1), 1 / overview.units_per_pixel,
        true};
    overview.image = draw(arena, canvas, width, height);
    return overview;
}
