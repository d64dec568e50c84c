/* Editors and mappers write whole paths into keys. Every player could read them in the .bsp, with the
 * mapper's name among the folders, and no engine can use them. */
#pragma once
#include "mapcore/entity.h"
#include "mapcore/game.h"

/* Cuts each such path to the name that the game knows the file by, or else to its last part. */
void entities_drop_private_folders(Arena *arena, const Game *game, const Entities *entities);
