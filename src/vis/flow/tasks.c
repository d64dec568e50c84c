#include "tasks.h"

static double gate_area(const CellGraph *graph, int cell) {
    double area = 0;
    for (int i = cell_first_gate(graph, cell); i < cell_first_gate(graph, cell + 1); i++) {
        const Window *window = &gate_opening(graph, graph->gates[i])->window;
        Vec3 size = box_size(window_box(window));
        area += size.at[window->u] * size.at[window->v];
    }
    return area;
}

static int larger_first(const void *a, const void *b, const void *context) {
    (void)context;
    const CellTask *first = a, *second = b;
    return (first->area < second->area) - (first->area > second->area);
}

CellTasks tasks_plan(Arena *arena, const CellGraph *graph, int faces) {
    CellTasks tasks = {0};
    ARRAY_RESERVE(arena, &tasks, graph->cell_count);
    for (int cell = 0; cell < graph->cell_count;) {
        CellTask task = {.first_cell = cell};
        do task.area += gate_area(graph, cell++);
        while (cell < graph->cell_count &&
               graph->first_face[cell + 1] - graph->first_face[task.first_cell] <= faces);
        task.end_cell = cell;
        ARRAY_PUSH(arena, &tasks, task);
    }
    array_sort(arena, tasks.items, tasks.count, sizeof *tasks.items, larger_first, NULL);
    return tasks;
}
