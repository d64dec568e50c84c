/* A bounding-volume tree, to find the boxes that touch a box. */
#pragma once
#include "mapcore/pool.h"
#include "mapcore/vector.h"

typedef struct {
    struct BoxTreeNode *nodes;
    int count;
} BoxTree;

BoxTree box_tree_build(Arena *arena, Arena *scratch, const Box *boxes, int count);
/* The same tree, with the help of idle threads. */
BoxTree box_tree_build_shared(Arena *arena, Worker *worker, const Box *boxes, int count);
/* Appends to `found` the index of every box that touches `box`, and of some that miss it by a rounding error.
 */
void box_tree_find(Arena *arena, const BoxTree *tree, Box box, IntArray *found);
