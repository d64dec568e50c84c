/* The splitter's inner loop: tries each candidate plane against eight polygons at a time. Include a lanes_*.h
 * header and define COUNT_SIDES first. */
#include "side_counts.h"

static inline Lanes height_of(const float point[3][SIDE_BLOCK_WIDTH], const Lanes normal[3]) {
    Lanes height =
        lanes_add(lanes_mul(lanes_load(point[0]), normal[0]), lanes_mul(lanes_load(point[1]), normal[1]));
    return lanes_add(height, lanes_mul(lanes_load(point[2]), normal[2]));
}

void COUNT_SIDES(const SideBlock *blocks, int block_count, float epsilon, SideCounts *candidates, int count) {
    const Lanes zero = lanes_splat(0);
    for (SideCounts *candidate = candidates; candidate < candidates + count; candidate++) {
        const Lanes normal[3] = {lanes_splat(candidate->normal[0]), lanes_splat(candidate->normal[1]),
                                 lanes_splat(candidate->normal[2])};
        const Lanes above = lanes_splat(candidate->dist + epsilon),
                    below = lanes_splat(candidate->dist - epsilon);
        Lanes front = zero, back = zero, split = zero;
        for (const SideBlock *block = blocks; block < blocks + block_count; block++) {
            Lanes min, max;
            if (candidate->axis >= 0) {
                min = lanes_load(block->min[candidate->axis]);
                max = lanes_load(block->max[candidate->axis]);
            } else {
                min = max = height_of(block->points[0], normal);
                for (int i = 1; i < SIDE_BLOCK_POINTS; i++) {
                    Lanes height = height_of(block->points[i], normal);
                    min = lanes_min(min, height);
                    max = lanes_max(max, height);
                }
            }
            Mask in_front = lanes_lt(above, max), behind = lanes_lt(min, below);
            front = lanes_add(front, lanes_select(in_front, lanes_load(block->size), zero));
            back = lanes_add(back, lanes_select(behind, lanes_load(block->size), zero));
            split =
                lanes_add(split, lanes_select(mask_and(in_front, behind), lanes_load(block->faces), zero));
        }
        candidate->front = lanes_sum(front);
        candidate->back = lanes_sum(back);
        candidate->split = lanes_sum(split);
    }
}
