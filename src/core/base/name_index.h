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

/* The same with a list for each name. */
typedef struct {
    NameIndex names;
    ARRAY(IntArray) lists;
} NameLists;

void name_lists_add(Arena *arena, NameLists *lists, const char *name, int value);
/* In the order of their adding. */
IntArray name_lists_find(const NameLists *lists, const char *name);
