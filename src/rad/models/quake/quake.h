/* Quake's light, as ericw-tools defines it. */
#pragma once
#include "rad/options.h"

extern const OptionGroup quake_option_group, quake_flag_group;
QuakeOptions quake_default_options(void);
void quake_settle_options(QuakeOptions *options, const Arguments *arguments);
