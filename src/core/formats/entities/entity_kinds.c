/* What a classname tells: whether the entity needs brushes, starts a player, or gives light. */
#include "entity_kinds.h"

bool entity_is_brush_class(const Entity *entity) {
    static const char *const prefixes[] = {"func_",         "trigger_",   "momentary_",
                                           "button_target", "game_zone_", "env_bubbles"};
    for (size_t i = 0; i < COUNT_OF(prefixes); i++)
        if (text_starts(entity_class(entity), prefixes[i])) return true;
    return false;
}

bool entity_is_start(const Entity *entity) {
    return entity_is(entity, "info_player_start") || entity_is(entity, "info_player_deathmatch") ||
           entity_is(entity, "info_player_coop") || entity_is(entity, "info_vip_start");
}

bool entity_shines_from_its_place(const Entity *entity) {
    static const char *const placeless[] = {"light_environment", "light_surface", "light_shadow",
                                            "light_bounce"};
    for (size_t i = 0; i < COUNT_OF(placeless); i++)
        if (entity_is(entity, placeless[i])) return false;
    return text_starts(entity_class(entity), "light") && !entity_int(entity, "_sun", 0) &&
           !entity_int(entity, "_sunlight2", 0) && !entity_int(entity, "_sunlight3", 0) &&
           !entity_has(entity, "_surface") && !entity_has(entity, "_tex") && !entity_int(entity, "_sky", 0);
}
