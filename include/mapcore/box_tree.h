/* A bounding-volume tree, to find the boxes that touch a box. */
#pragma once
#include "mapcore/array.h"
#include "mapcore/vector.h"

typedef struct {
    struct BoxTreeNode *nodes;
    int count;
} BoxTree;

BoxTree box_tree_build(Arena *arena, Arena *scratch, const Box *boxes, int count);
/* Appends to `found` the index of every box that touches `box`, and of some that miss it by a rounding error.
 */
void box_tree_find(Arena *arena, const BoxTree *tree, Box box, IntArray *found);
