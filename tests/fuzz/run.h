/* One input's run, and the steps that targets and seeds share. They abort on a fault of their own. */
#pragma once
#include "bsp/bsp.h"
#include "csg/csg.h"

typedef struct {
    Arena *arena;
    Diag *diag;
    Pool *pool;
    const char *name; /* of the file that the input stands for */
    Bytes input;
} Run;

Bytes read_whole(const Run *run, const char *path);
void save(const Run *run, const char *path, Bytes bytes);
bool carve(const Run *run, const char *path, CsgOptions options, GameId game, CsgResult *carved);
bool build(const Run *run, const CsgOutput *csg, BspResult *built);
/* The contents of a stage file that has one block. */
Bytes block_of(const Run *run, const char *path);

/* Compiles the small maps that some targets need, and fills corpus/. */
void write_seeds(const Run *run);
