/* Quake 3's flags, with the names and defaults of q3map2's -light. */
#include "core/options/game_options.h"
#include "rad/models/model_options.h"

#define FIELD(name) .offset = offsetof(Quake3Options, name)
#define NUMBER(name, low, high) FIELD(name), .kind = OPTION_NUMBER, .min = (low), .max = (high)
#define IGNORED(count) .kind = OPTION_IGNORED, .arguments = (count)

static const Option rows[] = {
    {"fast", "drop what a piece of a surface light adds below one step; quicker, and somewhat darker",
     FIELD(fast)},
    {"samples|super", "take this many samples each way in the luxels at a shadow's edge (1)", FIELD(samples),
     .kind = OPTION_INT, .min = 1, .max = 8},
    {"extra", "the same as -samples 3", FIELD(samples), .kind = OPTION_CONSTANT, .value = 3},
    {"filter", "blur each luxel with its neighbours", FIELD(blurs)},
    {"samplesize", "units to a luxel, where mapcsg was told none (16)", NUMBER(luxel_units, 1, 1024)},
    {"bounce", "times that light is reflected (0)", FIELD(bounces), .kind = OPTION_INT, .min = 0,
     .max = 1000},
    {"bouncegrid", "the light grid gets reflected light too", FIELD(bounces_into_grid)},
    {"nogrid", "make no light grid", FIELD(has_grid), .kind = OPTION_OFF},
    {"patchshadows", "curves cast shadows (the default); 0 turns that off", FIELD(curves_cast)},
    {"scale", "multiplies all light", NUMBER(scale, 0, 1e6)},
    {"pointscale|point", "multiplies point and spot lights", NUMBER(point_scale, 0, 1e6)},
    {"areascale|area", "multiplies surface lights", NUMBER(area_scale, 0, 1e6)},
    {"skyscale|sky", "multiplies the suns and the sky", NUMBER(sky_scale, 0, 1e6)},
    {"bouncescale", "multiplies reflected light", NUMBER(bounce_scale, 0, 100)},
    {"gridscale", "multiplies the light grid", NUMBER(grid_scale, 0, 1e6)},
    {"gridambientscale", "multiplies its ambient part", NUMBER(grid_ambient_scale, 0, 1e6)},
    {"gamma", "above 1, lifts the dark tones", NUMBER(gamma, 0.01, 100)},
    {"exposure", "if not 0, bright light nears white gently; 200 is usual", NUMBER(exposure, 0, 1e6)},
    {"compensate", "divides the stored light, for games that brighten it more",
     NUMBER(compensate, 0.01, 100)},
    {"dirty", "darken corners", FIELD(dirty)},
    {"dirtdepth", "as far as this from them (128)", NUMBER(dirt_depth, 1, 1e5)},
    {"dirtscale", "by this much (1)", NUMBER(dirt_scale, 0, 100)},
    {"dirtgain", "with this power (1)", NUMBER(dirt_gain, 0.01, 100)},
    {"light", "maprad does nothing else", IGNORED(0)},
    {"fastbounce|fastgrid|fastallocate|fastpoint|faster|cheap|cheapgrid|nocollapse|nosurf|lomem",
     "it tunes a step that maprad does not have", IGNORED(0)},
    {"shade", "give the shader q3map_shadeAngle, or the entity _shadeangle", IGNORED(0)},
    {"shadeangle", "give the shader q3map_shadeAngle, or the entity _shadeangle", IGNORED(1)},
    {"deluxe|external|export", "lightmaps are written as Quake 3 itself reads them", IGNORED(0)},
    {"lightmapsize|extlmhacksize", "lightmaps are written as Quake 3 itself reads them", IGNORED(1)},
    {"game", "the .bsp tells the game", IGNORED(1)},
};

const OptionGroup quake3_option_group = {"Quake 3", OPTION_ROWS(rows), offsetof(RadOptions, quake3),
                                         FAMILY_BIT(FAMILY_QUAKE3)};
const OptionGroup quake3_path_group = {"Quake 3: the game's files, if not those that mapcsg had",
                                       OPTION_ROWS(game_path_options), offsetof(RadOptions, quake3.paths),
                                       FAMILY_BIT(FAMILY_QUAKE3)};

Quake3Options quake3_default_options(void) {
    return (Quake3Options){.samples = 1,
                           .luxel_units = 16,
                           .has_grid = true,
                           .curves_cast = true,
                           .scale = 1,
                           .point_scale = 1,
                           .area_scale = 1,
                           .sky_scale = 1,
                           .bounce_scale = 1,
                           .grid_scale = 1,
                           .grid_ambient_scale = 1,
                           .gamma = 1,
                           .compensate = 1,
                           .dirt_depth = 128,
                           .dirt_scale = 1,
                           .dirt_gain = 1};
}

void quake3_default_to_best(Quake3Options *options, const Arguments *arguments) {
    if (!options_position(arguments, "samples|super") && !options_position(arguments, "extra"))
        options->samples = 4;
}
