/* The names in a Map: of its textures, which sides refer to by number, and of its entities. */
#include "map_edit.h"
#include "mapcore/file.h"

void map_renumber_textures(Map *map, const int *numbers) {
    for (int i = 0; i < map->entities.count; i++) {
        const MapEntity *entity = &map->entities.items[i];
        for (int j = 0; j < entity->brushes.count; j++)
            for (int k = 0; k < entity->brushes.items[j].side_count; k++)
                entity->brushes.items[j].sides[k].texture =
                    numbers[entity->brushes.items[j].sides[k].texture];
    }
}

NameIndex map_index_names(Arena *arena, const Map *map, bool ignores_case) {
    NameIndex names = {ignores_case};
    for (int i = 0; i < map->entities.count; i++) {
        const char *name = entity_text(&map->entities.items[i].keys, "targetname");
        if (*name) name_index_add(arena, &names, name, i);
    }
    return names;
}

void map_drop_folders(Arena *arena, Map *map) {
    const TextArray whole = map->textures;
    map->drops_folders = true;
    int first = 0;
    while (first < whole.count && !strchr(whole.items[first], '/')) first++;
    if (first == whole.count) return;
    map->textures = (TextArray){0};
    map->texture_index = (HashIndex){0};
    int *numbers = ARENA_RAW(arena, int, whole.count);
    for (int i = 0; i < whole.count; i++) {
        const char *slash = strrchr(whole.items[i], '/'), *name = slash ? slash + 1 : whole.items[i];
        numbers[i] = map_texture(arena, map, name, strlen(name));
    }
    map_renumber_textures(map, numbers);
}
