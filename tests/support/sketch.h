/* Geometry tests as rows: a map in shorthand, and claims about what it compiles to.
 *
 * A sketch is statements separated by |. It lies in the room of text_level unless it starts with "bare".
 *     block TEXTURES              the cube from -32 -32 96 to 32 32 160; textures as for text_box
 *     box X Y Z X Y Z TEXTURES
 *     hull TEXTURE X Y Z ...      the convex hull of the points
 *     @CLASS key=value;...        an entity, which owns the brushes that follow; @worldspawn may come first
 *
 * Claims are separated by semicolons. Each is `QUESTION = ANSWER`; "*N " before it asks about model N.
 *     contents X Y Z              in each hull from 0; repeats of the last are left out
 *     reach X Y Z +x              in each hull, the distance along that axis to other contents
 *     face X Y Z +z               its texture, then "unlit" or "unlisted"; or "none", or "N faces"
 *     texel X Y Z +z              that face's texture coordinates
 *     bounds                      the model's box
 *     count WHAT                  faces (of the model), models, clusters, portals, textures, clipnodes...
 *     texture NAME                its width, then "inside" or "outside" the file; or "none"
 *     classes                     of all entities
 *     key ENTITY KEY              by number or class; "none" if absent
 *     says NAME                   part of that message's text
 *     result                      "sealed", "leaks", "unfilled" or "fails"
 * Unless claimed otherwise, the result is "sealed" and no warning is given but for missing textures. */
#pragma once
#include "compile.h"

typedef struct {
    const char *name, *sketch, *claims;
    const char *csg_flags, *bsp_flags;
} SketchCase;

const char *sketch_text(Test *t, const char *sketch);
void expect_claims(Test *t, const Compiled *compiled, const char *claims);
/* As the question `count`. */
int count_of(const Compiled *compiled, int model, const char *what);

void sketches_run(Test *t, GameId game, const SketchCase *cases, size_t count);
#define RUN_SKETCHES(t, game, cases) sketches_run(t, game, cases, COUNT_OF(cases))
