/* The rules of mapbsp -check, as a check in a test. */
#pragma once
#include "core/world/validity/validate.h"
#include "test.h"

/* Fails the running case if `bsp` breaks a rule. Visibility and light may be absent. */
void validate_bsp(Test *t, const Bsp *bsp);
