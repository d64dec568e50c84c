/* What engines take for granted about a compiled map, and never check. */
#pragma once
#include "mapcore/bsp.h"

typedef struct {
    const char *rule, *text; /* the first place that breaks it */
    bool is_harmful;         /* an engine may stop or misbehave; otherwise it is untidy, or a blemish */
} Finding;
typedef ARRAY(Finding) Findings;

/* One for each broken rule; none for a sound map. Visibility and light may be absent. */
Findings validate_findings(Arena *arena, const Bsp *bsp);
