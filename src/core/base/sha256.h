/* SHA-256 (FIPS 180-4), so that the hashes in reports can be checked with other programs. */
#pragma once
#include "mapcore/bytes.h"

/* 64 hexadecimal digits. */
const char *sha256_text(Arena *arena, Bytes bytes);
