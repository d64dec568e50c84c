/* The cache that a command line asks for. */
#pragma once
#include "cli/tool.h"
#include "core/cache/cache.h"

/* `idle_flags` (a|b) are the tool's own that never change a finished result. */
Cache cache_of_tool(const Tool *tool, const char *idle_flags);
