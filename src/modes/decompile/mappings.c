/* A .bsp's faces are cut otherwise than the surface of its hull 0. So each part of that surface is cut by the
 * faces that lie on it, and takes their texture mappings. */
#include "mappings.h"
#include "core/base/each.h"
#include "mapcore/hash.h"

/* Compilers weld corners that are this near. */
#define STRAY 0.03
/* A narrower strip comes of that, and takes any mapping. */
#define SLIVER 0.25

static Vec3 rounded(Vec3 v) { return vec3(round(v.x), round(v.y), round(v.z)); }

/* A plane through grid points has a normal of whole numbers, and then a whole distance. */
static Plane exact_plane(Plane plane) {
    enum { LARGEST_COMPONENT = 2048 };
    double major = fabs(plane.normal.at[vec3_major_axis(plane.normal)]);
    for (int k = 1; k <= LARGEST_COMPONENT && major > 0; k++) {
        Vec3 scaled = vec3_scale(plane.normal, k / major), whole = rounded(scaled);
        if (!vec3_near(scaled, whole, 1.3e-7 * k)) continue;
        double length = vec3_length(whole), dist = round(plane.dist * length) / length;
        return (Plane){vec3_unit(whole),
                       fabs(dist - plane.dist) < 1e-4 + 1e-7 * fabs(dist) ? dist : plane.dist};
    }
    return (Plane){vec3_unit(plane.normal), plane.dist};
}

const Plane *exact_planes(Arena *arena, const Bsp *bsp) {
    Plane *planes = ARENA_RAW(arena, Plane, bsp->planes.count);
    for (int i = 0; i < bsp->planes.count; i++) planes[i] = exact_plane(bsp_plane(bsp, i));
    return planes;
}

/* Whole repeats of a texture do not show, and a sky has no alignment. */
static BspTexinfo essence(const Bsp *bsp, BspTexinfo texinfo) {
    const Texture *texture = &bsp->textures.items[texinfo.texture];
    const int sizes[2] = {texture->width, texture->height};
    texinfo.flags = 0;
    for (int i = 0; i < 8; i++) {
        float *value = &texinfo.axes[i / 4][i % 4];
        double size = i % 4 == 3 ? sizes[i / 4] : 0;
        *value = text_starts_nocase(texture->name, "sky")
                     ? 0
                     : (float)(*value - (size > 0 ? floor(*value / size) * size : 0) + 0.0);
    }
    return texinfo;
}

const int *number_mappings(Arena *arena, const Bsp *bsp) {
    int *numbers = ARENA_RAW(arena, int, bsp->texinfos.count);
    uint64_t *hashes = ARENA_RAW(arena, uint64_t, bsp->texinfos.count);
    HashIndex index = {0};
    for (int i = 0; i < bsp->texinfos.count; i++) {
        BspTexinfo texinfo = essence(bsp, bsp->texinfos.items[i]);
        hashes[i] = hash_bytes(&texinfo, sizeof texinfo);
        numbers[i] = i;
        for (HashSearch search = hash_search(&index, hashes[i]); hash_next(&search);)
            if (hashes[search.value] == hashes[i]) numbers[i] = search.value;
        if (numbers[i] == i) hash_index_add(arena, &index, hashes[i], i);
    }
    return numbers;
}

/* Without the corners that only mend T-junctions. */
static Winding clean_winding(Arena *arena, Winding winding, Plane plane) {
    Vec3 *points = ARENA_RAW(arena, Vec3, winding.count);
    int count = 0;
    for (int i = 0; i < winding.count; i++) {
        Vec3 point = winding.points[i],
             before = count ? points[count - 1] : winding.points[winding.count - 1],
             after = i + 1 < winding.count || !count ? winding.points[(i + 1) % winding.count] : points[0];
        if (vec3_length(vec3_cross(vec3_unit(vec3_sub(after, before)), vec3_sub(point, before))) < STRAY)
            continue;
        if (vec3_near(point, rounded(point), 0.002)) point = rounded(point);
        points[count++] = vec3_along(point, plane.normal, -plane_distance(plane, point));
    }
    return (Winding){points, count >= 3 ? count : 0};
}

Mappings mappings_of_model(Arena *arena, Hull hull, const int *numbers) {
    const Bsp *bsp = hull.bsp;
    const BspModel *model = &bsp->models.items[hull.model];
    Mappings mappings = {0};
    for (int i = model->first_face; i < model->first_face + model->face_count; i++) {
        const BspFace *face = &bsp->faces.items[i];
        Plane plane = face->side ? plane_flip(hull.planes[face->plane]) : hull.planes[face->plane];
        Winding winding = clean_winding(arena, bsp_face_winding(arena, bsp, face), plane);
        if (winding.count)
            ARRAY_PUSH(arena, &mappings.faces,
                       (Piece){{winding, plane, CONTENTS_EMPTY}, numbers[face->texinfo]});
    }
    mappings.tree = pieces_tree(arena, &mappings.faces);
    return mappings;
}

/* Returns the part of `piece` under `face`. If there is one, the other parts are appended to `rest`. */
static Piece take_under(Arena *arena, Piece piece, const Piece *face, Pieces *rest) {
    int before = rest->count;
    Piece under = piece;
    for (int i = 0; i < face->face.winding.count && under.face.winding.count; i++) {
        Plane edge = plane_through_edge(face->face.winding, i, face->face.plane.normal);
        if (winding_span(under.face.winding, edge).max <= STRAY) continue;
        WindingHalves halves = winding_split(arena, under.face.winding, edge, STRAY);
        piece.face.winding = halves.front;
        if (halves.front.count) ARRAY_PUSH(arena, rest, piece);
        under.face.winding = halves.back;
    }
    under.mapping = face->mapping;
    if (!under.face.winding.count) rest->count = before;
    return under;
}

void mappings_apply(Arena *arena, const Mappings *mappings, HullFace face, Pieces *pieces) {
    Arena *scratch = arena_create_child(arena);
    IntArray near = {0};
    Pieces parts = {0};
    box_tree_find(scratch, &mappings->tree, box_grow(winding_box(face.winding), 2 * STRAY), &near);
    ARRAY_PUSH(scratch, &parts, (Piece){face, MAPPING_UNDRAWN});
    for (int i = 0; i < near.count; i++) {
        const Piece *drawn = &mappings->faces.items[near.items[i]];
        if (vec3_dot(drawn->face.plane.normal, face.plane.normal) < 0.999 ||
            winding_side(drawn->face.winding, face.plane, 2 * STRAY) != SIDE_ON)
            continue;
        for (int j = 0, count = parts.count; j < count; j++) {
            Piece under = parts.items[j].mapping == MAPPING_UNDRAWN
                              ? take_under(scratch, parts.items[j], drawn, &parts)
                              : (Piece){0};
            if (under.face.winding.count) parts.items[j] = under;
        }
    }
    int mapping = MAPPING_ANY;
    bool is_even = true;
    FOR_EACH (Piece, part, parts) {
        if (piece_width(part) < SLIVER) part->mapping = MAPPING_ANY;
        is_even &= mapping == MAPPING_ANY || part->mapping == MAPPING_ANY || part->mapping == mapping;
        if (part->mapping != MAPPING_ANY) mapping = part->mapping;
    }
    if (is_even) ARRAY_PUSH(arena, pieces, (Piece){face, mapping});
    for (Piece *part = parts.items; !is_even && part < parts.items + parts.count; part++) {
        part->face.winding = winding_copy(arena, part->face.winding);
        ARRAY_PUSH(arena, pieces, *part);
    }
    arena_destroy(scratch);
}
