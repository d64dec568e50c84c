/* Pictures in memory, and their files. */
#pragma once
#include "mapcore/diag.h"
#include "mapcore/texture.h"

enum { IMAGE_MAX_SIDE = 16384 };

typedef struct {
    int width, height;
    uint8_t *pixels; /* red, green, blue and alpha, in rows from the top */
} Image;

/* Transparent black. */
Image image_create(Arena *arena, int width, int height);
static inline uint8_t *image_pixel(Image image, int x, int y) {
    return image.pixels + 4 * ((size_t)y * (size_t)image.width + (size_t)x);
}
bool image_is_opaque(Image image);
/* The texture must have pixels. If its name starts with a brace, the last colour is transparent. */
Image image_from_texture(Arena *arena, const Texture *texture);

/* The format is told by the content. `file` names it in messages. */
bool image_parse(Arena *arena, Bytes bytes, const char *file, Image *image, Diag *diag);
/* The same, where a picture up to eight times smaller will do. */
bool image_parse_rough(Arena *arena, Bytes bytes, const char *file, Image *image, Diag *diag);
/* The width and height, from the head of the file alone. */
bool image_measure(Bytes bytes, const char *file, int size[2], Diag *diag);
bool image_read(Arena *arena, const char *path, Image *image, Diag *diag);
/* With a palette if there are at most 256 colours, and without alpha if it is opaque. */
Bytes image_encode_png(Arena *arena, Image image);
