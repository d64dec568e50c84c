/* What the readers of editors' files share: building a Map as the editor's own export would. */
#pragma once
#include "core/formats/map/map_edit.h"

/* Of groups and blocks. */
enum { MAX_NESTED = 256 };

typedef struct {
    Arena *arena;
    Diag *diag;
    Map *map;
    bool drops_hidden, repairs;
    int hidden_count;
    ARRAY(MapSide) sides; /* of the brush being read */
    ARRAY(Vec3) corners;  /* of the face being read */
    CommaSigns commas;
    IntArray emptied; /* entities that lost a brush */
} Import;

bool rmf_parse(Import *import, Bytes file);
bool jmf_parse(Import *import, Bytes file);
bool vmf_parse(Import *import, Bytes file);

/* Starts an entity, and returns its index. The world is 0, and is there from the start. */
int import_entity(Import *import, int line);
static inline Entity *import_keys(const Import *import, int entity) {
    return &import->map->entities.items[entity].keys;
}
/* Appends a key, which may be a repeat, and keeps the texts. Quotes and line breaks, which no engine reads,
 * are replaced. */
void import_key(Import *import, Entity *keys, char *key, char *value, int line);
/* Gives an entity of a binary file what its editor keeps beside the keys. */
void import_fields(Import *import, int entity, char *classname, int spawnflags, Vec3 origin);
/* Whether a thing is left out. */
bool import_hides(Import *import, bool is_hidden);
void import_drop_entity(Import *import, int entity);

/* As map_mend_alignment, for a side of the brush being read. */
void import_mend_alignment(const Import *import, int entity, int line, double *numbers, int count);
/* Each axis is x, y, z and a shift. */
Projection alignment_projection(const double s_axis[4], const double t_axis[4], double s_scale,
                                double t_scale);
/* A side through three points, in the order of a .map. `corners`, if any, run clockwise, and are
 * checked for flatness. */
void import_side(Import *import, int entity, const Vec3 points[3], const char *texture, Projection projection,
                 int line);
/* Ends the brush whose sides were given. */
void import_brush(Import *import, int entity, bool is_hidden, int line);

typedef struct {
    Vec3 origin;
    char *name; /* or "" */
    Entity keys;
} PathNode;

typedef struct {
    char *classname, *name;
    int direction; /* 0 one way, 1 round, 2 there and back */
    ARRAY(PathNode) nodes;
} Path;

/* Makes an entity of each node. */
void import_path(Import *import, const Path *path);
bool import_finish(Import *import);

/* For the binary formats. What is impossible marks the reader as overrun. */
int import_count(Reader *in, size_t min_item_size);
double import_float(Reader *in);
Vec3 import_vector(Reader *in);
/* The floats that place a side's texture. */
void import_alignment(const Import *import, int entity, Reader *in, double *numbers, int count);
/* Up to the first zero of `size` bytes. */
char *import_text(Import *import, Reader *in, size_t size);
bool import_damaged(const Import *import, const Reader *in);
