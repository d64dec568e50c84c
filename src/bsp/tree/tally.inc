/* Included after a lanes header, with TALLY_NAME defined. */
#include "tally.h"

static inline Lanes height_of(const float point[3][TALLY_WIDTH], const Lanes normal[3]) {
    Lanes height =
        lanes_add(lanes_mul(lanes_load(point[0]), normal[0]), lanes_mul(lanes_load(point[1]), normal[1]));
    return lanes_add(height, lanes_mul(lanes_load(point[2]), normal[2]));
}

void TALLY_NAME(const TallyBlock *blocks, int block_count, float epsilon, Tally *tallies, int count) {
    const Lanes zero = lanes_splat(0);
    for (Tally *tally = tallies; tally < tallies + count; tally++) {
        const Lanes normal[3] = {lanes_splat(tally->normal[0]), lanes_splat(tally->normal[1]),
                                 lanes_splat(tally->normal[2])};
        const Lanes above = lanes_splat(tally->dist + epsilon), below = lanes_splat(tally->dist - epsilon);
        Lanes front = zero, back = zero, split = zero;
        for (const TallyBlock *block = blocks; block < blocks + block_count; block++) {
            Lanes min, max;
            if (tally->axis >= 0) {
                min = lanes_load(block->min[tally->axis]);
                max = lanes_load(block->max[tally->axis]);
            } else {
                min = max = height_of(block->points[0], normal);
                for (int i = 1; i < TALLY_POINTS; i++) {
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
        tally->front = lanes_sum(front);
        tally->back = lanes_sum(back);
        tally->split = lanes_sum(split);
    }
}
