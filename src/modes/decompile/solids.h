/* The solids of one model of a .bsp. */
#pragma once
#include "mappings.h"
#include "modes/common/cliptype.h"

/* Their contents are those of the leaves; CONTENTS_EMPTY for what is only drawn, and CONTENTS_CLIP for what
 * only collides. `hull` is the model's hull 0, with exact planes. `growth` is how the clip hulls were made.
 */
Solids solids_of_model(Arena *arena, Hull hull, const int *mapping_numbers, Growth growth);
