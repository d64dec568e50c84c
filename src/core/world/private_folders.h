/* Keeping a mapper's folders, which may hold their name, out of what others get to see. */
#pragma once
#include "core/base/system/file_record.h"
#include "mapcore/game.h"

/* Cuts each path in a key to the name that the game knows the file by. */
void entities_drop_private_folders(Arena *arena, const Game *game, const Entities *entities);
/* Leaves only the names of the files. `uses` are those of the run that gave the message. */
Message message_without_folders(Arena *arena, Message message, const FileUses *uses);
