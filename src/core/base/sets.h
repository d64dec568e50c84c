/* Disjoint sets of the numbers below some count. The least member stands for each. */
#pragma once
#include "mapcore/arena.h"

static inline int *sets_create(Arena *arena, int count) {
    int *parents = ARENA_RAW(arena, int, count);
    for (int i = 0; i < count; i++) parents[i] = i;
    return parents;
}

static inline int sets_find(int *parents, int member) {
    for (; parents[member] != member; member = parents[member]) parents[member] = parents[parents[member]];
    return member;
}

static inline void sets_join(int *parents, int a, int b) {
    a = sets_find(parents, a);
    b = sets_find(parents, b);
    parents[a > b ? a : b] = a > b ? b : a;
}
