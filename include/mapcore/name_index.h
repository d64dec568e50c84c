/* A hash table from names to numbers. */
#pragma once
#include "mapcore/array.h"
#include "mapcore/hash.h"

typedef struct {
    const char *name;
    int value;
} NamedValue;

/* Zeroed, it is empty and minds case. It keeps the names' pointers. */
typedef struct {
    bool ignores_case;
    ARRAY(NamedValue) entries; /* in the order of their adding */
    HashIndex hashes;
} NameIndex;

/* -1 if the name is not there. */
int name_index_find(const NameIndex *index, const char *name);
/* Returns the name's value, which stays the first that it was given. */
int name_index_add(Arena *arena, NameIndex *index, const char *name, int value);
/* The same, but the last stays. */
void name_index_set(Arena *arena, NameIndex *index, const char *name, int value);
