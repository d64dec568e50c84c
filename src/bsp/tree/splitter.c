/* Choosing a node's plane. Each plane that still has polygons needs a node on every side that they reach,
 * so the measure of a subtree is its number of planes, not of polygons. A subtree grows a little faster
 * than that number, which favours even halves where it is large and few splits where it is small. */
#include "builder.h"
#include "tally.h"

/* The cuts on one plane. */
typedef struct {
    int first, end, level;
    float min[3], max[3], area;
    bool needed;
} Group;

typedef struct {
    int max_cuts;                                 /* that are looked at */
    int max_candidates, gap_candidates;           /* the second is for each axis */
    float group_size, later_group_size, cut_size; /* what a plane, one of a later level, and a cut weigh */
    float face_cost, later_face_cost;             /* of splitting a drawn polygon */
    double growth;
    double slope_penalty, gap_penalty, area_bonus, empty_bonus; /* shares of the cost */
    bool minds_sight;
} Taste;

static const Taste tastes[] = {
    [TREE_ROUGH] = {128, 8, 1, 4, 4, 1, 0, 0, 1, 0.1, 0, 0.3, 0},
    [TREE_CLIP] = {1024, 32, 3, 8, 4, 1, 0, 0, 0.3, 0.02, 0.03, 0.2, 0.04},
    [TREE_DRAWN] = {1024, 32, 3, 8, 4, 1, 4, 2, 0.5, 0.02, 0.03, 0, 0.04, true},
};

typedef struct {
    const TreeOrder *order;
    const Taste *taste;
    const Cut *cuts;
    Group *groups;
    int group_count, level;
    float min[3], max[3]; /* of the groups of this level */
    Tally *tallies;
    int *tallied_groups; /* -1 for a gap */
    double *gap_distances;
    int tally_count;
    bool has_slopes;
    TallyBlock *blocks;
    int entry_count;
} Choice;

static void find_groups(Choice *choice, int count) {
    Group *group = NULL;
    for (int i = 0; i < count; i++) {
        const Cut *cut = &choice->cuts[i];
        if (!group || cut->plane != cut[-1].plane) {
            group = &choice->groups[choice->group_count++];
            *group = (Group){.first = i,
                             .level = cut->level,
                             .min = {1e30F, 1e30F, 1e30F},
                             .max = {-1e30F, -1e30F, -1e30F}};
        }
        group->end = i + 1;
        group->level = min_int(group->level, cut->level);
        if (!(cut->flags & POLYGON_CUTS)) continue;
        choice->level = min_int(choice->level, cut->level);
        group->needed = true;
        group->area += cut->area;
        for (int axis = 0; axis < 3; axis++) {
            group->min[axis] = min_float(group->min[axis], cut->min[axis]);
            group->max[axis] = max_float(group->max[axis], cut->max[axis]);
        }
    }
}

static Plane plane_of(const Choice *choice, const Group *group) {
    return choice->order->planes->items[choice->cuts[group->first].plane];
}

static void add_candidate(Choice *choice, Plane plane, int group) {
    choice->tallied_groups[choice->tally_count] = group;
    Tally *tally = &choice->tallies[choice->tally_count++];
    *tally = (Tally){{(float)plane.normal.x, (float)plane.normal.y, (float)plane.normal.z},
                     (float)plane.dist,
                     plane_axis(plane)};
    choice->has_slopes |= tally->axis < 0;
}

/* Of many planes, the largest of each run is tried. Returns how many are needed at this level. */
static int add_group_candidates(Arena *scratch, Choice *choice) {
    int *eligible = ARENA_RAW(scratch, int, choice->group_count), count = 0, needed = 0;
    for (int i = 0; i < choice->group_count; i++) {
        const Group *group = &choice->groups[i];
        if (group->level > choice->level) continue;
        eligible[count++] = i;
        needed += group->needed;
        for (int axis = 0; axis < 3; axis++) {
            choice->min[axis] = min_float(choice->min[axis], group->min[axis]);
            choice->max[axis] = max_float(choice->max[axis], group->max[axis]);
        }
    }
    int runs = min_int(count, choice->taste->max_candidates);
    for (int run = 0, at = 0; run < runs; run++) {
        int best = eligible[at];
        for (int end = runs == count ? run + 1 : (int)((int64_t)(run + 1) * count / runs); at < end; at++)
            if (choice->groups[eligible[at]].area > choice->groups[best].area) best = eligible[at];
        add_candidate(choice, plane_of(choice, &choice->groups[best]), best);
    }
    return needed;
}

/* Axial planes through corners near the middle. They use up no polygon, but they part terrain and clumps
 * of detail, whose own planes would slice all that lies about. */
static void add_gap_candidates(Choice *choice) {
    enum { MOST = 8 };
    int count = choice->taste->gap_candidates;
    for (int axis = 0; axis < 3; axis++) {
        float low = choice->min[axis], step = (choice->max[axis] - low) / (float)(count + 1),
              misses[MOST] = {0};
        const Group *nearest[MOST] = {0};
        for (const Group *group = choice->groups; step > 1 && group < choice->groups + choice->group_count;
             group++) {
            float place = (group->min[axis] - low) / step - 0.5F;
            if (group->level > choice->level || !(place >= 0 && place < (float)count)) continue;
            int slot = (int)place;
            float miss = fabsf(place - (float)slot - 0.5F);
            if (nearest[slot] && miss >= misses[slot]) continue;
            nearest[slot] = group;
            misses[slot] = miss;
        }
        for (int slot = 0; slot < count; slot++) {
            if (!nearest[slot]) continue;
            double dist = INFINITY;
            for (int i = nearest[slot]->first; i < nearest[slot]->end; i++)
                if (choice->cuts[i].min[axis] == nearest[slot]->min[axis])
                    dist = winding_box(choice->cuts[i].winding).min.at[axis];
            choice->gap_distances[choice->tally_count] = dist;
            add_candidate(choice, (Plane){vec3_axis(axis, 1), dist}, -1);
        }
    }
}

/* The points farthest along the diagonals of the plane that the cuts lie nearest to. */
static void find_outermost(const Choice *choice, int first, int end, const Vec3 *outermost[TALLY_POINTS]) {
    int major = vec3_major_axis(choice->order->planes->items[choice->cuts[first].plane].normal),
        u = (major + 1) % 3, v = (major + 2) % 3;
    double farthest[TALLY_POINTS] = {-INFINITY, -INFINITY, -INFINITY, -INFINITY};
    for (const Cut *cut = choice->cuts + first; cut < choice->cuts + end; cut++) {
        for (const Vec3 *point = cut->winding.points; point < cut->winding.points + cut->winding.count;
             point++) {
            double sum = point->at[u] + point->at[v], difference = point->at[u] - point->at[v];
            const double reaches[TALLY_POINTS] = {sum, difference, -sum, -difference};
            for (int i = 0; i < TALLY_POINTS; i++) {
                outermost[i] = reaches[i] > farthest[i] ? point : outermost[i];
                farthest[i] = max_of(farthest[i], reaches[i]);
            }
        }
    }
}

static inline void set_points(const Choice *choice, int first, int end, TallyBlock *block, int lane) {
    Winding only = choice->cuts[first].winding;
    const Vec3 *outermost[TALLY_POINTS] = {only.points, only.points + 1, only.points + 2,
                                           only.points + only.count - 1};
    if (end > first + 1 || only.count > TALLY_POINTS) find_outermost(choice, first, end, outermost);
    for (int i = 0; i < TALLY_POINTS; i++) {
        block->points[i][0][lane] = (float)outermost[i]->x;
        block->points[i][1][lane] = (float)outermost[i]->y;
        block->points[i][2][lane] = (float)outermost[i]->z;
    }
}

static inline void add_entry(Choice *choice, int first, int end, const float min[3], const float max[3],
                             float size, float faces) {
    TallyBlock *block = &choice->blocks[choice->entry_count / TALLY_WIDTH];
    int lane = choice->entry_count++ % TALLY_WIDTH;
    if (!lane) memset(block, 0, choice->has_slopes ? sizeof *block : offsetof(TallyBlock, points));
    block->size[lane] = size;
    block->faces[lane] = faces;
    for (int axis = 0; axis < 3; axis++) {
        block->min[axis][lane] = min[axis];
        block->max[axis][lane] = max[axis];
    }
    if (choice->has_slopes) set_points(choice, first, end, block, lane);
}

static void add_entries(Choice *choice) {
    const Taste *taste = choice->taste;
    for (const Group *group = choice->groups; group < choice->groups + choice->group_count; group++) {
        if (!group->needed) continue;
        bool later = group->level > choice->level, single = group->end == group->first + 1;
        float size = later ? taste->later_group_size : taste->group_size;
        if (!single) add_entry(choice, group->first, group->end, group->min, group->max, size, 0);
        for (int i = group->first; i < group->end; i++) {
            const Cut *cut = &choice->cuts[i];
            float cut_size = taste->cut_size + (single ? size : 0),
                  faces = cut->flags & POLYGON_DRAWN ? later ? taste->later_face_cost : taste->face_cost : 0;
            if (cut->flags & POLYGON_CUTS && cut_size + faces > 0)
                add_entry(choice, i, i + 1, cut->min, cut->max, cut_size, faces);
        }
    }
}

static double subtree_cost(const Taste *taste, float size) {
    return size * (1 + taste->growth * sqrtf(sqrtf(size / taste->group_size)));
}

/* A cluster sees less if it is compact, and if walls close it. So a plane should cross the structure where
 * that is narrow, and be well covered by its polygons. */
static double sight_factor(const Choice *choice, const Tally *tally, float covered) {
    Vec3 size = vec3_add(vec3_sub(vec3_of_floats(choice->max), vec3_of_floats(choice->min)), vec3_splat(1));
    Vec3 sections = vec3(size.y * size.z, size.x * size.z, size.x * size.y);
    double section = vec3_dot(sections, vec3_abs(vec3_of_floats(tally->normal)));
    return (1 + 0.15 * (section / (sections.x + sections.y + sections.z) - 0.33)) *
           (1 - 0.1 * min_of(1, covered / section));
}

/* -maxnodesize: an axial plane well inside an oversized cell goes first. */
static bool halves_large_cell(const Choice *choice, const Tally *tally) {
    double margin = choice->order->largest_cell / 2;
    return margin > 0 && tally->axis >= 0 && tally->dist - choice->min[tally->axis] >= margin &&
           choice->max[tally->axis] - tally->dist >= margin;
}

static double cost_of(const Choice *choice, int index, float total_area) {
    const Taste *taste = choice->taste;
    const Tally *tally = &choice->tallies[index];
    const Group *group =
        choice->tallied_groups[index] < 0 ? NULL : &choice->groups[choice->tallied_groups[index]];
    double cost = subtree_cost(taste, tally->front) + subtree_cost(taste, tally->back) + tally->split +
                  taste->group_size;
    if (!group || !group->needed) {
        if (tally->front == 0 || tally->back == 0) return INFINITY;
        cost *= 1 + taste->gap_penalty;
    } else {
        cost *= 1 - taste->area_bonus * group->area / total_area;
        if (tally->front == 0 || tally->back == 0) cost *= 1 - taste->empty_bonus;
    }
    if (tally->axis < 0) cost *= 1 + taste->slope_penalty;
    if (!taste->minds_sight || choice->level || tally->front == 0 || tally->back == 0) return cost;
    cost *= sight_factor(choice, tally, group ? group->area : 0);
    return halves_large_cell(choice, tally) ? cost / 1000 : cost;
}

static int cheapest_candidate(Arena *scratch, Choice *choice, int cut_count) {
    choice->blocks = ARENA_RAW(scratch, TallyBlock, (cut_count + choice->group_count) / TALLY_WIDTH + 1);
    add_entries(choice);
    TallyKernel *kernel = tally_plain;
#ifdef SIMD_X86
    if (choice->order->simd != SIMD_NONE) kernel = tally_avx2;
#endif
    /* Floats far from the origin need more room than the tolerance itself. */
    kernel(choice->blocks, (choice->entry_count + TALLY_WIDTH - 1) / TALLY_WIDTH, (float)(2 * TREE_EPSILON),
           choice->tallies, choice->tally_count);
    float total_area = 1;
    for (int i = 0; i < choice->group_count; i++) total_area += choice->groups[i].area;
    int best = 0;
    double min = INFINITY;
    for (int i = 0; i < choice->tally_count; i++) {
        double cost = cost_of(choice, i, total_area);
        if (cost < min) best = i;
        min = min_of(min, cost);
    }
    return best;
}

static inline bool matters_more(const Cut *a, const Cut *b) {
    if ((a->flags ^ b->flags) & POLYGON_CUTS) return a->flags & POLYGON_CUTS;
    return a->level != b->level ? a->level < b->level : a->area > b->area;
}

/* One cut of each run stands for it. */
typedef struct {
    const Cut *cuts;
    int count, runs, tasks;
    Cut *sample;
} Sampling;

static void sample_runs(void *context, int task, Worker *worker) {
    const Sampling *work = context;
    int run = task * work->runs / work->tasks, last = (task + 1) * work->runs / work->tasks;
    for (int at = (int)((int64_t)run * work->count / work->runs); run < last; run++) {
        const Cut *best = &work->cuts[at++];
        for (int end = (int)((int64_t)(run + 1) * work->count / work->runs); at < end; at++)
            best = matters_more(&work->cuts[at], best) ? &work->cuts[at] : best;
        work->sample[run] = *best;
    }
    (void)worker;
}

static const Cut *sample_of(Worker *worker, const Cut *cuts, int count, int runs) {
    Sampling work = {cuts, count, runs, min_int(1 + count / CUTS_PER_PASS_TASK, runs),
                     ARENA_RAW(worker->scratch, Cut, runs)};
    worker_for(worker, work.tasks, sample_runs, &work);
    return work.sample;
}

bool splitter_choose(Worker *worker, const TreeOrder *order, const Cut *cuts, int count, Splitter *splitter) {
    enum { FEWEST_FOR_GAPS = 6 };
    if (!count) return false;
    Arena *scratch = worker->scratch;
    int max_cuts = tastes[order->style].max_cuts;
    if (count > max_cuts) {
        cuts = sample_of(worker, cuts, count, max_cuts);
        count = max_cuts;
    }
    Choice choice = {.order = order,
                     .taste = &tastes[order->style],
                     .cuts = cuts,
                     .groups = ARENA_RAW(scratch, Group, count),
                     .level = INT32_MAX,
                     .min = {1e30F, 1e30F, 1e30F},
                     .max = {-1e30F, -1e30F, -1e30F}};
    find_groups(&choice, count);
    if (choice.level == INT32_MAX) return false;
    int max = min_int(choice.group_count, choice.taste->max_candidates) + 3 * choice.taste->gap_candidates;
    choice.tallies = ARENA_RAW(scratch, Tally, max);
    choice.tallied_groups = ARENA_RAW(scratch, int, max);
    choice.gap_distances = ARENA_RAW(scratch, double, max);
    if (add_group_candidates(scratch, &choice) >= FEWEST_FOR_GAPS && choice.taste->gap_candidates)
        add_gap_candidates(&choice);

    int best = choice.tally_count > 1 ? cheapest_candidate(scratch, &choice, count) : 0,
        group = choice.tallied_groups[best];
    if (group >= 0)
        *splitter = (Splitter){plane_of(&choice, &choice.groups[group]),
                               cuts[choice.groups[group].first].plane, choice.level};
    else
        *splitter = (Splitter){
            {vec3_axis(choice.tallies[best].axis, 1), choice.gap_distances[best]}, -1, choice.level};
    return true;
}
