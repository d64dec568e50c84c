#include "mapcore/budget.h"

typedef struct {
    int budget; /* BUDGET_COUNT for all but the extent, which faces are cut to fill */
    double amount;
    bool is_percent;
} Rule;

/* budget_name, as one word. */
static const char *budget_key(Arena *arena, Budget budget) {
    char *key = text_format(arena, "%s", budget_name(budget));
    for (char *at = key; (at = strchr(at, ' '));) *at = '-';
    return key;
}

/* A key's first word will do. */
static bool read_rule(Arena *arena, const char *text, Rule *rule) {
    size_t length = strcspn(text, "=");
    const char *name = text_copy(arena, text, length),
               *end = text[length] ? text_scan_number(text + length + 1, &rule->amount) : NULL;
    if (!end || rule->amount < 0) return false;
    rule->is_percent = *end == '%';
    if (end[rule->is_percent]) return false;
    rule->budget = BUDGET_COUNT;
    for (int budget = BUDGET_COUNT - 1; budget >= 0; budget--) {
        const char *key = budget_key(arena, (Budget)budget);
        if (text_starts_nocase(key, name) &&
            (!key[length] || (key[length] == '-' && rule->budget == BUDGET_COUNT)))
            rule->budget = budget;
    }
    return rule->budget < BUDGET_COUNT || (text_equals_nocase(name, "all") && rule->is_percent);
}

bool budget_rules_are_sound(Arena *arena, const TextArray *rules, Diag *diag) {
    for (int i = 0; i < rules->count; i++) {
        if (read_rule(arena, rules->items[i], &(Rule){0})) continue;
        const char *keys = "";
        for (int budget = 0; budget < BUDGET_COUNT; budget++)
            keys = text_format(arena, "%s %s", keys, budget_key(arena, (Budget)budget));
        return diag_fail(
            diag, FAILURE_USAGE, NO_SOURCE, "bad-flag-value",
            "-budget takes NAME=COUNT, NAME=PERCENT%% or all=PERCENT%%, not \"%s\"; the names are%s",
            rules->items[i], keys);
    }
    return true;
}

static void check_rule(Rule rule, Budget budget, int64_t used, int64_t limit, const char *text,
                       const char *path, Diag *diag) {
    if (rule.is_percent && limit == INT32_MAX) {
        if (rule.budget < BUDGET_COUNT)
            diag_note(diag, NO_SOURCE, "flag-without-effect",
                      "-budget %s has no effect: this map's %s have no limit; give a count, or name another "
                      "-engine",
                      text, budget_name(budget));
        return;
    }
    double allowed = floor(rule.is_percent ? (double)limit * rule.amount / 100 : rule.amount);
    if ((double)used > allowed)
        diag_fail(diag, FAILURE_LIMIT, source_file(path), "over-budget",
                  "the map has %lld %s, and -budget %s allows %.0f; simplify the map, or raise the budget",
                  (long long)used, budget_name(budget), text, allowed);
}

bool budget_rules_are_met(Arena *arena, const TextArray *rules, const Engine *engine, const Bsp *bsp,
                          const char *path, Diag *diag) {
    if (!rules->count) return true;
    int errors = diag->error_count;
    Usage usage = engine_measure(arena, engine, bsp, true);
    for (int i = 0; i < rules->count; i++) {
        Rule rule;
        if (!read_rule(arena, rules->items[i], &rule)) continue;
        for (int budget = 0; budget < BUDGET_COUNT; budget++)
            if (rule.budget == budget || (rule.budget == BUDGET_COUNT && budget != BUDGET_EXTENT))
                check_rule(rule, (Budget)budget, usage.used[budget],
                           engine_limit(engine, bsp->format, (Budget)budget), rules->items[i], path, diag);
    }
    return diag->error_count == errors;
}

void budgets_json(Json *json, const Engine *engine, const Bsp *bsp) {
    Usage usage = engine_measure(json->out.arena, engine, bsp, true);
    json_text(json, "engine", engine->title);
    json_array(json, "budgets");
    for (int budget = 0; budget < BUDGET_COUNT; budget++) {
        int64_t limit = engine_limit(engine, bsp->format, (Budget)budget);
        json_object(json, NULL);
        json_text(json, "name", budget_name((Budget)budget));
        json_int(json, "used", usage.used[budget]);
        if (limit < INT32_MAX) json_int(json, "limit", limit);
        if (limit < INT32_MAX)
            json_number(json, "percent", 100.0 * (double)usage.used[budget] / (double)limit, 1);
        json_end_object(json);
    }
    json_end_array(json);
}
