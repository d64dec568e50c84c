/* TrenchBroom leaves a layer out of an export if it is marked so, but keeps it in the file that it saves. A
 * layer or group is a func_group with an id, by which what it holds names it; the rest is in worldspawn's. */
#include "scene.h"

#define OMIT_KEY "_tb_layer_omit_from_export"

typedef enum { FATE_UNKNOWN, FATE_KEPT, FATE_OMITTED } Fate;

static bool is_layer(const Entity *keys) { return text_equals(entity_text(keys, "_tb_type"), "_tb_layer"); }

static int holder_of(const MapEntities *entities, const HashIndex *by_id, const Entity *keys) {
    const char *id = entity_text(keys, entity_has(keys, "_tb_group") ? "_tb_group" : "_tb_layer");
    for (HashSearch search = hash_search(by_id, text_hash_nocase(id)); hash_next(&search);)
        if (text_equals(entity_text(&entities->items[search.value].keys, "_tb_id"), id)) return search.value;
    return 0;
}

/* Layers know their fate. Each entity on the way to one is marked as kept at first, which ends a loop. */
static void follow_holders(Arena *scratch, const MapEntities *entities, const HashIndex *by_id, Fate *fates) {
    IntArray way = {0};
    for (int i = 0; i < entities->count; i++) {
        int at = i;
        for (; !fates[at]; at = holder_of(entities, by_id, &entities->items[at].keys)) {
            fates[at] = FATE_KEPT;
            ARRAY_PUSH(scratch, &way, at);
        }
        while (way.count) fates[way.items[--way.count]] = fates[at];
    }
}

void scene_drop_omitted_layers(Scene *scene, MapEntities *entities) {
    if (!scene->options.omit_layers) return;
    Fate *fates = ARENA_NEW(scene->scratch, Fate, entities->count);
    HashIndex by_id = {0};
    bool any = false;
    for (int i = 0; i < entities->count; i++) {
        const Entity *keys = &entities->items[i].keys;
        if (entity_has(keys, "_tb_id"))
            hash_index_add(scene->scratch, &by_id, text_hash_nocase(entity_text(keys, "_tb_id")), i);
        if (i && !is_layer(keys)) continue;
        fates[i] = entity_int(keys, OMIT_KEY, 0) ? FATE_OMITTED : FATE_KEPT;
        if (fates[i] == FATE_KEPT) continue;
        any = true;
        diag_note(
            scene->diag, keys->source, "omitted-layer",
            "the layer \"%s\" is left out, as the editor omits it from export; -noomitlayers compiles it",
            i ? entity_text(keys, "_tb_name") : "Default Layer");
    }
    if (!any) return;
    follow_holders(scene->scratch, entities, &by_id, fates);
    if (fates[0] == FATE_OMITTED) entities->items[0].brushes.count = entities->items[0].meshes.count = 0;
    int kept = 1;
    for (int i = 1; i < entities->count; i++)
        if (fates[i] == FATE_KEPT) entities->items[kept++] = entities->items[i];
    entities->count = kept;
}
