/* Kinds of entity that more than one stage must know. */
#pragma once
#include "mapcore/entity.h"

/* mapcsg turns a func_viscluster into an info_null, which games remove, so it costs no model. Each side of
 * its brushes is a key whose value is "BRUSH X Y Z DISTANCE": a plane that faces out. */
#define VISCLUSTER_CLASS "func_viscluster"
#define VISCLUSTER_KEY "_viscluster"
#define VISCLUSTER_SIDE_PREFIX "_side"

/* By its name, a class that is made of brushes, or one that needs no place. */
bool entity_is_brush_class(const Entity *entity);
bool entity_is_start(const Entity *entity);
/* Suns, and lights that only describe others, may stand anywhere. */
bool entity_shines_from_its_place(const Entity *entity);
