/* Limits that a project sets itself, below an engine's: "clipnodes=90%", "faces=20000", "all=95%". */
#pragma once
#include "mapcore/engine.h"
#include "mapcore/json.h"

/* A usage error for the first that cannot be read. */
bool budget_rules_are_sound(Arena *arena, const TextArray *rules, Diag *diag);
/* An error for each that the map breaks. */
bool budget_rules_are_met(Arena *arena, const TextArray *rules, const Engine *engine, const Bsp *bsp,
                          const char *path, Diag *diag);
/* The fields "engine" and "budgets". */
void budgets_json(Json *json, const Engine *engine, const Bsp *bsp);
