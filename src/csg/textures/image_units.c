/* A brushDef places its texture in whole images, and a .bsp in texels. So such a brush needs the sizes of its
 * textures before anything else reads them. */
#include "core/base/each.h"
#include "core/formats/map/map_edit.h"
#include "wads.h"

enum { PLACEHOLDER_SIZE = 64 };

typedef struct {
    WadList wads;
    int (*sizes)[2]; /* by texture; 0 until it is asked for */
    const MapBrush *first_unsized;
} Sizes;

static const int *size_of(Sizes *known, const MapBrush *brush, int texture) {
    Scene *scene = known->wads.scene;
    int *size = known->sizes[texture];
    if (size[0]) return size;
    const char *name = scene->map->textures.items[texture];
    WadSource *source = wads_find(&known->wads, name, true);
    if (!source && strlen(name) >= TEXTURE_NAME_SIZE)
        source = wads_find(&known->wads, name = text_copy(scene->arena, name, TEXTURE_NAME_SIZE - 1), true);
    Texture read;
    bool is_read = source && wad_read_texture(scene->arena, &source->wad, wad_find(&source->wad, name), &read,
                                              scene->diag);
    size[0] = is_read ? read.width : PLACEHOLDER_SIZE;
    size[1] = is_read ? read.height : PLACEHOLDER_SIZE;
    if (!is_read && !known->first_unsized && scene->rules->texture_meaning(scene, name).traits & SIDE_DRAWN)
        known->first_unsized = brush;
    return size;
}

static void count_in_texels(Sizes *known, MapBrush *brush) {
    for (MapSide *side = brush->sides; side < brush->sides + brush->side_count; side++) {
        const int *size = size_of(known, brush, side->texture);
        Projection projection = side_projection(side);
        for (int axis = 0; axis < 2; axis++)
            for (int i = 0; i < 4; i++) projection.axes[axis][i] *= size[axis];
        side_set_projection(known->wads.scene->arena, side, projection);
    }
    brush->counts_in_images = false;
}

const MapBrush *scene_count_in_texels(const Scene *scene) {
    if (!scene->map->first_brush_def.file) return NULL;
    Scene quiet = *scene;
    quiet.diag = diag_create(scene->arena);
    Sizes known = {.sizes =
                       arena_alloc_zeroed(scene->arena, (size_t)scene->map->textures.count, sizeof(int[2]))};
    wads_open(&quiet, &known.wads);
    FOR_EACH (MapEntity, entity, scene->map->entities)
        FOR_EACH (MapBrush, brush, entity->brushes)
            if (brush->counts_in_images) count_in_texels(&known, brush);
    return known.first_unsized;
}
