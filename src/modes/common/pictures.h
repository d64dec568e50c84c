/* Between textures and folders of pictures. A file has its texture's name, with %2A for * and the like. */
#pragma once
#include "core/formats/image/image.h"
#include "mapcore/game.h"

typedef ARRAY(Texture) Textures;

/* In any case; -1 if absent. */
int textures_find(const Textures *textures, const char *name);
/* Each .png and .tga, by name. GoldSrc's textures get a palette each; Quake's take the game's. */
bool pictures_read(Arena *arena, const char *folder, const Game *game, Textures *textures, Diag *diag);
/* The textures must have pixels. */
bool pictures_write(Arena *arena, const char *folder, const Textures *textures, bool overwrites, Diag *diag);
/* The picture's sides are multiples of 16. */
Texture picture_to_texture(Arena *arena, const char *name, Image image, const Game *game);
