/* GoldSrc's light, as vhlt and its descendants define it. */
#pragma once
#include "rad/options.h"

extern const OptionGroup goldsrc_option_group;
GoldsrcOptions goldsrc_default_options(void);
void goldsrc_settle_options(GoldsrcOptions *options, const Arguments *arguments, const Entity *parameters);
