/* What maprad is shown of a map's entities. */
#pragma once
#include "mapcore/entity.h"

/* A copy that keeps every entity's number, but none of the keys that only the game reads. */
Entities entities_for_lighting(Arena *arena, const Entities *entities);
/* `entities`, with the keys that have been set in that copy since it was made. */
Entities entities_with_changes(Arena *arena, const Entities *entities, const Entities *shown);
