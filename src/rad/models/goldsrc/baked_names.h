/* The names of textures that have light painted in. One starts as the original does, as far as the engine
 * goes by that, and holds the number of the face's real texinfo, so that a later run can undo the painting.
 * The layouts are those that vhlt's heirs read: PREFIX_rad, the number, and letters that tell names apart. */
#pragma once
#include "mapcore/texture.h"

/* The engine ripples it, and takes the fog under it from two entries of its palette. */
bool texture_is_water(const Texture *texture);
/* It moves on a conveyor. */
bool texture_scrolls(const Texture *texture);

/* `tag` gives the last letters, lowest digits first. */
void baked_name(char name[TEXTURE_NAME_SIZE + 1], const Texture *original, int texinfo, uint64_t tag);
/* -1 for an ordinary texture. */
int baked_name_texinfo(const char *name);

enum { BAKED_NAME_LETTERS = 36 };
