/* The target for the files of NAME.cache. Both need room.bsp in the working folder. */
#pragma once
#include "mapcore/pool.h"

/* `input` stands for what follows a cache's header; and, past the checksums, for each kind of block. */
void cache_try(Arena *arena, Pool *pool, Bytes input);
/* The first block of a stage's result. */
Bytes cache_seed(Arena *arena, Pool *pool);
