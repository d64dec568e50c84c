/* Entities by the value of one key, for those who would otherwise call entities_find for each of many. */
#pragma once
#include "core/base/name_index.h"
#include "mapcore/entity.h"

/* It holds while the entities keep their places and that key. Those without the key are not in it. */
typedef struct {
    const Entity *entities;
    NameLists numbers;
} EntityIndex;

typedef enum { CASE_MATTERS, CASE_IGNORED } CaseRule;

EntityIndex entity_index_make(Arena *arena, const Entities *entities, const char *key, CaseRule rule);
/* The first with this value, or null. */
const Entity *entity_index_find(const EntityIndex *index, const char *value);
