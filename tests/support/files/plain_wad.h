/* WADs for tests that run the tools, to which a missing texture is an error. */
#pragma once
#include "mapcore/game.h"
#include "test.h"

/* `textures` holds names between blanks. NAME:WxH gives a size other than 64 by 64, and NAME=OTHER another
 * name in the texture's own header. mapcsg takes M.wad for an M.map that names no WAD. */
void write_plain_wad(Test *t, const char *folder, const char *name, GameId game, const char *textures);
