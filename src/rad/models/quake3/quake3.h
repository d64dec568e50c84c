/* Quake 3's lighting, as q3map2's mappers know it. */
#pragma once
#include "rad/options.h"

extern const OptionGroup quake3_option_group, quake3_path_group;
Quake3Options quake3_default_options(void);
