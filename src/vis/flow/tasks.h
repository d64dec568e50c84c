/* How the cells are shared out among threads. The plan depends on the map alone. */
#pragma once
#include "vis/cells.h"

/* A task takes whole cells, as it must own their rows. */
typedef struct {
    int first_cell, end_cell;
    double area; /* of its gates: the larger a face, the more it sees, and the longer it takes */
} CellTask;

typedef ARRAY(CellTask) CellTasks;

/* Tasks of up to `faces` faces, or of one cell that has more. The slow ones come first, so that no thread
 * starts one when the others are nearly done. */
CellTasks tasks_plan(Arena *arena, const CellGraph *graph, int faces);
