/* Small files of Quake 3's kinds, for tests and as seeds for the fuzzers. */
#pragma once
#include "mapcore/bytes.h"

/* 19 by 17, with 40 + 9x red, 200 - 8y green and 60 + 4x + 4y blue. The baseline one has restart markers, and
 * the progressive one halved colour. */
Bytes gradient_jpeg(bool is_progressive);

/* A square from 0 0 0 to 32 32 0 that looks up, with the shader models/plate/top, and texture coordinates x /
 * 32 and 1 - y / 32. `extension` is .md3, .obj or .ase. The MD3's second frame is 8 units higher. */
Bytes square_model(Arena *arena, const char *extension);

/* test/ shaders of many kinds. */
extern const char test_shader_script[];

/* A 3 by 3 patch from -64 -64 to 64 64 that looks up. Its edges at x = -64 and 64 are at `z`, and its middle
 * is `rise` higher. */
const char *hump_patch(Arena *arena, const char *texture, double z, double rise);
