/* One web page that holds a map, and the program that shows it (script/). The map is one JSON document, in
 * which long lists of numbers stand as base 64, of 32-bit words. */
#pragma once
#include "cli/files/provenance.h"
#include "modes/export/export.h"

Bytes page_encode(ModeRun *run, const MeshScene *scene);

/* What follows is for the files that write the document's parts. */

typedef struct {
    ModeRun *run;
    Arena *arena;
    const MeshScene *scene;
    Provenance provenance;
    const char *stem; /* of the map's other files: NAME, also for NAME.leak.bsp */
    Json json;
    Writer words; /* the list that is being made */
} Page;

/* Adds `words`, and empties it. */
void page_add_words(Page *page, const char *key);

void page_add_trees(Page *page);
void page_add_overlays(Page *page);
void page_add_messages(Page *page);
void page_add_source(Page *page);
void page_add_lights(Page *page);

/* The text of page.html with its style and scripts, as export.mk joins them. */
extern const unsigned char page_template[];
