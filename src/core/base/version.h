/* The release. src/release.mk reads it from this line. */
#pragma once

#define MAPTOOLS_VERSION "0.1.0"
