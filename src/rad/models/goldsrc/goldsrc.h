/* GoldSrc's light, as vhlt and its descendants define it. */
#pragma once
#include "rad/rad.h"

extern const OptionGroup goldsrc_option_group;
GoldsrcOptions goldsrc_default_options(void);
void goldsrc_settle_options(GoldsrcOptions *options, const Arguments *arguments, const Entity *parameters);

bool goldsrc_bake(const RadJob *job, RadFiles *files);
