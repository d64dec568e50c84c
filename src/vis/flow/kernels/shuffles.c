/* Clipping a convex polygon keeps one unbroken run of its points and adds two. With at most eight points
 * there are only 511 cases, so each is worked out here once, as the permutation that a vector instruction
 * will apply. */
#include "shuffles.h"

/* Bits that follow each other round a ring. */
typedef struct {
    int first, length; /* 0 long unless the bits are exactly one run, with a gap */
} Run;

static Run only_run(int count, unsigned bits) {
    Run run = {0};
    int starts = 0;
    for (int i = 0; i < count; i++) {
        if (!(bits >> i & 1)) continue;
        run.length++;
        if (bits >> (i + count - 1) % count & 1) continue;
        starts++;
        run.first = i;
    }
    return starts == 1 ? run : (Run){0};
}

static uint32_t way(int from, int toward) { return (uint32_t)(from | toward << SHUFFLE_TOWARD_SHIFT); }

static Shuffle with_count(Shuffle shuffle, int count) {
    shuffle.points[0] |= (uint32_t)count << SHUFFLE_COUNT_SHIFT;
    return shuffle;
}

static Shuffle unchanged(int count) {
    Shuffle shuffle;
    for (int i = 0; i < PORTAL_POINTS; i++) shuffle.points[i] = way(i, i);
    return with_count(shuffle, count);
}

static Shuffle plan_cut(int count, unsigned kept) {
    if (!kept) return unchanged(0);
    /* A winding that is left too large hides nothing. Several runs come from rounding alone. */
    Run run = only_run(count, kept);
    if (!run.length || run.length + 2 > PORTAL_POINTS) return unchanged(count);

    Shuffle cut;
    int last = (run.first + run.length - 1) % count;
    for (int i = 0; i < PORTAL_POINTS; i++) cut.points[i] = way(run.first, (run.first + count - 1) % count);
    for (int i = 0; i < run.length; i++)
        cut.points[1 + i] = way((run.first + i) % count, (run.first + i) % count);
    cut.points[1 + run.length] = way(last, (last + 1) % count);
    return with_count(cut, run.length + 2);
}

static Shuffle plan_addition(int count, unsigned lost_edges) {
    Run run = only_run(count, lost_edges);
    int kept = count - run.length + 1;
    if (!run.length || kept + 1 > PORTAL_POINTS) return unchanged(0);

    Shuffle addition;
    for (int i = 0; i < PORTAL_POINTS; i++) addition.points[i] = SHUFFLE_NEW_POINT;
    for (int i = 0; i < kept; i++) addition.points[1 + i] = (uint32_t)((run.first + run.length + i) % count);
    return with_count(addition, kept + 1);
}

void shuffles_fill(Shuffles *shuffles) {
    shuffles->cuts[0] = shuffles->additions[0] = unchanged(0);
    for (int count = 0; count <= PORTAL_POINTS; count++)
        for (unsigned bits = 0; bits < 1U << count; bits++) {
            shuffles->cuts[1U << count | bits] = plan_cut(count, bits);
            shuffles->additions[1U << count | bits] = plan_addition(count, bits);
        }
}
