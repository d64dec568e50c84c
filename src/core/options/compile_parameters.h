/* info_compile_parameters, by which a map holds flags of its own. They rank lowest: a flag that is given
 * wins. */
#pragma once
#include "options.h"

/* A copy of that entity without the keys that `arguments` overrule; a line says which. Either may be null. */
Entity compile_parameters(const Entity *entity, const Arguments *arguments, Diag *diag);
/* The same for the first of a compiled map. */
static inline Entity compile_parameters_of(const Entities *entities, const Arguments *arguments, Diag *diag) {
    return compile_parameters(entities_find(entities, "classname", "info_compile_parameters"), arguments,
                              diag);
}
