/* Finding entities by a key, as a light finds its target. */
#include "entity_index.h"

EntityIndex entity_index_make(Arena *arena, const Entities *entities, const char *key, CaseRule rule) {
    EntityIndex index = {entities->items, {.names.ignores_case = rule == CASE_IGNORED}};
    for (int i = 0; i < entities->count; i++) {
        const char *value = entity_text(&entities->items[i], key);
        if (*value) name_lists_add(arena, &index.numbers, value, i);
    }
    return index;
}

const Entity *entity_index_find(const EntityIndex *index, const char *value) {
    IntArray numbers = name_lists_find(&index->numbers, value);
    return numbers.count ? &index->entities[numbers.items[0]] : NULL;
}
