/* No tool writes a .bsp that its engine would refuse. */
#include "tool.h"

void tool_chart(const Tool *tool, const Bsp *bsp) {
    Engine engine;
    if (tool->chart &&
        engine_choose(tool->arena, bsp, &tool->engine_flags, &engine, diag_create(tool->arena)))
        engine_chart(tool->arena, &engine, bsp, tool->diag);
}

bool tool_check_bsp(Tool *tool, const Bsp *bsp, EngineCheck check) {
    Engine engine;
    tool->first_check_message = tool->diag->messages.count;
    tool_chart(tool, bsp);
    if (!check.file) check.file = bsp->entities.items[0].source.file;
    return engine_choose(tool->arena, bsp, &tool->engine_flags, &engine, tool->diag) &&
           engine_check(tool->arena, &engine, bsp, check, tool->diag);
}

bool tool_check_early(Tool *tool, const Bsp *bsp, Engine *engine) {
    Bsp unlit = *bsp;
    unlit.lighting = (Bytes){0};
    return engine_choose(tool->arena, bsp, &tool->engine_flags, engine, tool->diag) &&
           (engine->only_warns ||
            engine_check(tool->arena, engine, &unlit, (EngineCheck){bsp->entities.items[0].source.file},
                         tool->diag));
}
