/* The readers behind image_parse. Each returns null, or what is wrong with the file. */
#pragma once
#include "image.h"

#define PNG_SIGNATURE "\x89PNG\r\n\x1a\n"
#define JPEG_SIGNATURE "\xff\xd8\xff"

typedef const char *ImageDecoder(Arena *arena, Bytes bytes, Image *image);
ImageDecoder image_decode_png, image_decode_tga, image_decode_jpeg;
ImageDecoder image_decode_jpeg_means; /* a pixel for each block of eight by eight */
/* `in` is past the first marker. */
void image_measure_jpeg(Reader *in, int64_t size[2]);

static inline bool image_size_is_sane(int64_t width, int64_t height) {
    return width > 0 && height > 0 && width <= IMAGE_MAX_SIDE && height <= IMAGE_MAX_SIDE;
}
#define IMAGE_BAD_SIZE "a side is 0 or above 16384 pixels"
#define IMAGE_CUT_SHORT "it is cut short"
