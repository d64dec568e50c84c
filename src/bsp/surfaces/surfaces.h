/* The lumps of a game like Quake 3, whose leaves list whole brushes and surfaces (Game.draws_surfaces). */
#pragma once
#include "bsp/emit/emit.h"
#include "core/formats/bsp/ibsp.h"

/* A brush or a surface, or the part of one that is in some leaf. */
typedef struct {
    int number;
    Box box;
} Item;

typedef ARRAY(Item) Items;

typedef struct {
    Items brushes, surfaces;
} LeafLists;

/* The traits of the polygon's shader. */
static inline unsigned traits_of(const Job *job, const CsgPolygon *polygon) {
    return (unsigned)job->csg->texinfos.items[polygon->texinfo].flags;
}

/* shapes.c: a model's drawn polygons, cut down to what looks into `open` leaves, merged, and cut by fogs and
 * to fit their lightmaps. */
Faces shapes_make(const Job *job, int model, const uint8_t *open);
/* Appends the parts of the polygon that are in `open` leaves, and seen from there. */
void shape_filter(Arena *arena, const Job *job, const uint8_t *open, const CsgPolygon *polygon,
                  Winding winding, NodeWindings *parts);
double group_number(const CsgOutput *csg, int group, const char *key, double fallback);

/* surfaces.c: fills the surfaces with their points and indices, and adds the world's to `leaf_lists`, by
 * node.
 */
void surfaces_emit(Emitter *emitter, LeafLists *leaf_lists);

/* leaves.c */
void leaf_lists_add(Arena *arena, Items *items, Item item);
/* Adds the item to the brushes or the surfaces of every leaf that its box touches. */
void leaf_lists_add_by_box(const Job *job, LeafLists *leaf_lists, bool is_brush, Item item);
void emit_leaf_lists(Emitter *emitter, PortalGraph *graph);

/* areas.c: each cluster's area. */
const int *areas_find(const Job *job, const PortalGraph *graph);
/* Takes away the portals that lie on an antiportal. */
void portals_drop_on_antiportals(const Job *job, PortalGraph *graph);
