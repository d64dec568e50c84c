/* What engines take for granted about a compiled map, and never check. */
#pragma once
#include "../test.h"
#include "mapcore/bsp.h"

/* Fails the running case if `bsp` breaks a rule. Visibility and light may be absent. */
void validate_bsp(Test *t, const Bsp *bsp);
/* One finding for each broken rule; none for a sound map. */
TextArray validate_findings(Arena *arena, const Bsp *bsp);
