/* A mapper's folder for test_days.c: several maps, each with a few versions, among files that are none of the
 * tools' business; and what must be true of it at any time. */
#pragma once
#include "test.h"

enum { MAP_COUNT = 3, MAP_IN_SUBFOLDER = 2 };
/* The first ones compile. From one to the next an entity changes, then a light, then a brush. */
enum { SOUND_VERSIONS = 4, VERSION_LEAKING = SOUND_VERSIONS, VERSION_BROKEN, VERSION_COUNT };
typedef enum { QUALITY_NORMAL, QUALITY_FAST, QUALITY_FINAL, QUALITY_COUNT } Quality;

/* Without their ending. The first and the last have one name, in two folders. */
extern const char *const workshop_maps[MAP_COUNT];
/* Null for none. */
extern const char *const workshop_vis_flags[QUALITY_COUNT], *const workshop_rad_flags[QUALITY_COUNT];
#define WORKSHOP_LINK "linked"              /* this stem's .bsp is a link... */
#define WORKSHOP_TARGET "game/maps/in_game" /* ...to this one's */

/* A .bsp with its side files, as they lie at a stem. */
typedef struct {
    Bytes bsp, lit, prt, lighting, visibility;
    int map, version; /* that its worldspawn names; -1 if it cannot be read */
    bool has_tree;
} Compile;

typedef struct {
    Test *t;
    const char *folder, *clean_folder;
    const char *texts[MAP_COUNT][VERSION_COUNT];
    Compile clean[MAP_COUNT][VERSION_COUNT][QUALITY_COUNT + 1]
                 [QUALITY_COUNT]; /* made when they are first asked for */
    Arena *arena;                 /* of the day */
    int versions[MAP_COUNT];      /* as they are saved now */
    bool was_killed;              /* so that a .lit may be missing */
} Workshop;

Workshop *workshop_create(Test *t);
/* Empties the folder, and lays out the sources. */
void workshop_start_day(Workshop *shop);
void workshop_save(Workshop *shop, int map, int version);
const char *workshop_path(const Workshop *shop, const char *stem, const char *ending);
Compile workshop_compile_at(const Workshop *shop, const char *stem);
/* By the four stages, run by hand in a folder of their own and with no cache. QUALITY_COUNT leaves mapvis
 * out. */
const Compile *workshop_clean_compile(Workshop *shop, int map, int version, Quality vis, Quality rad);
/* The one that has this light, after any visibility; or null. */
const Compile *workshop_lit_alike(Workshop *shop, const Compile *found, Quality rad);
bool bytes_are_equal(Bytes a, Bytes b);
/* Null if no source or foreign file has changed, and each .bsp is whole, with side files that match. */
const char *workshop_find_fault(Workshop *shop);
