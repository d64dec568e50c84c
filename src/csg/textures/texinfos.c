/* A texinfo is a texture and how it lies on a face. A .bsp has room for few, and faces can merge only if they
 * share one, so each distinct texinfo gets one number, found through a hash. */
#include "core/formats/map/map_edit.h"
#include "textures.h"

#define WHOLE_NUMBER_EPSILON 1e-4
/* In lightmaps of the largest size: one side may not need more faces than a .bsp can hold. */
#define MAX_FACES_PER_SIDE 65536.0

TextureTable textures_start(Scene *scene, CsgOutput *output) {
    return (TextureTable){
        .scene = scene, .output = output, .slots = ARENA_NEW(scene->arena, int, scene->map->textures.count)};
}

static Projection usable_projection(Diag *diag, const BrushSide *side, Source source) {
    const MapSide *drawn = side->source;
    Projection projection = side_projection(drawn);
    if (projection_spans(&projection, drawn->normal)) return projection;
    diag_warning(diag, source, "bad-alignment",
                 "the texture's axes do not span the side at " VEC3_FORMAT
                 ", so it is aligned to the world instead; reset its alignment",
                 VEC3_ARGS(winding_centre(side->winding)));
    return projection_of_world(drawn->normal);
}

static void check_texel_range(Diag *diag, const BspTexinfo *texinfo, Winding winding, Source source) {
    double faces = 1, farthest = 0;
    for (int axis = 0; axis < 2; axis++) {
        double min = INFINITY, max = -INFINITY;
        for (int i = 0; i < winding.count; i++) {
            double texel = bsp_texel_coordinate(texinfo, axis, winding.points[i]);
            min = min_of(min, texel);
            max = max_of(max, texel);
        }
        faces *= 1 + (max - min) / 256;
        farthest = max_of(farthest, max_of(max, -min));
    }
    if (!(texinfo->flags & TEXINFO_SPECIAL) && (faces > MAX_FACES_PER_SIDE || farthest > 1e8))
        diag_error(diag, source, "bad-alignment",
                   "the texture on the side at " VEC3_FORMAT
                   " is too fine, or shifted too far, to be lit; raise its scale, or reset its alignment",
                   VEC3_ARGS(winding_centre(winding)));
}

static int number_texinfo(TextureTable *table, const BspTexinfo *texinfo, int group) {
    CsgOutput *output = table->output;
    uint64_t hash = hash_mix(hash_bytes(texinfo, sizeof *texinfo), (uint64_t)group);
    for (HashSearch search = hash_search(&table->texinfo_index, hash); hash_next(&search);) {
        const BspTexinfo *known = &output->texinfos.items[search.value];
        bool same = known->texture == texinfo->texture && known->flags == texinfo->flags &&
                    output->surface_keys.of_texinfo.items[search.value] == group;
        for (int i = 0; i < 8; i++) same &= known->axes[i / 4][i % 4] == texinfo->axes[i / 4][i % 4];
        if (same) return search.value;
    }
    Arena *arena = table->scene->arena;
    hash_index_add(arena, &table->texinfo_index, hash, output->texinfos.count);
    ARRAY_PUSH(arena, &output->texinfos, *texinfo);
    ARRAY_PUSH(arena, &output->surface_keys.of_texinfo, group);
    return output->texinfos.count - 1;
}

int textures_use_side(TextureTable *table, const Brush *brush, BrushSide *side, Diag *diag) {
    if (side->texinfo_plus_one) return side->texinfo_plus_one - 1;
    Scene *scene = table->scene;
    Source source = brush->source->source;
    source.line = side->source->line;
    int *slot = &table->slots[side->source->texture];
    if (!*slot) {
        ARRAY_PUSH(scene->arena, &table->uses,
                   (TextureUse){scene->map->textures.items[side->source->texture], source});
        *slot = table->uses.count;
    }
    BspTexinfo texinfo = {.texture = *slot - 1, .flags = side->traits & SIDE_UNLIT ? TEXINFO_SPECIAL : 0};
    Projection projection = usable_projection(diag, side, source);
    for (int i = 0; i < 8; i++) {
        double value = projection.axes[i / 4][i % 4],
               whole = (double)(int64_t)(value + (value < 0 ? -0.5 : 0.5));
        texinfo.axes[i / 4][i % 4] = (float)(fabs(value - whole) < WHOLE_NUMBER_EPSILON ? whole : value);
    }
    check_texel_range(diag, &texinfo, side->winding, source);
    side->texinfo_plus_one = number_texinfo(table, &texinfo, brush->group) + 1;
    return side->texinfo_plus_one - 1;
}
