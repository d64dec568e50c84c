/* GoldSrc's flags, with vhlt's names and defaults. Some override others by their order, as they do there,
 * and an info_compile_parameters entity overrides them all. */
#include "rad/models/model_options.h"

#define FIELD(name) .offset = offsetof(GoldsrcOptions, name)
#define NUMBER(name, low, high) FIELD(name), .kind = OPTION_NUMBER, .min = (low), .max = (high)
#define COLOUR(name) FIELD(name), .kind = OPTION_VECTOR, .placeholder = "R G B"
#define OFF(name) FIELD(name), .kind = OPTION_OFF
#define NO_MATRIX "bounce is gathered by rays, so there is no matrix of transfers"

enum { EXTRA_BOUNCES = 12 };

static const Option rows[] = {
    {"extra", "nine samples per luxel, finer bounce, and 12 bounces unless -bounce follows", FIELD(extra)},
    {"fast", "a draft: all light at the resolution of patches, and no bounce", FIELD(fast)},
    {"bounce", "times that light is reflected (8); 0 gives direct light only", FIELD(bounces),
     .kind = OPTION_INT, .max = 1000},
    {"bouncequality", "multiplies the rays that gather sky and bounce (1)", NUMBER(bounce_quality, 0.1, 64)},
    {"scale", "multiplies all light (2)", NUMBER(scale, 0, 1e6)},
    {"colourscale", "the same, by channel", COLOUR(colour_scale)},
    {"gamma", "the exponent of the tone curve (0.55)", NUMBER(gamma, 0, 100)},
    {"colourgamma", "the same, by channel", COLOUR(colour_gamma)},
    {"dscale", "multiplies direct light, but not its bounce (1)", NUMBER(direct_scale, 0, 1e6)},
    {"ambient", "light that is everywhere, from 0 to 1", COLOUR(ambient)},
    {"minlight", "the least byte in a lightmap (0)", FIELD(minlight), .kind = OPTION_INT, .max = 255},
    {"limiter", "the greatest byte, reached without a change of hue (255); negative clips each channel",
     NUMBER(limiter, -1e6, 1e6)},
    {"pre25", "-limiter 188, for engines older than the 25th anniversary update", FIELD(old_limiter)},
    {"jitter", "grey noise, in bytes", COLOUR(jitter)},
    {"colourjitter", "coloured noise, in bytes", COLOUR(colour_jitter)},
    {"fade", "divides the light of points and spots that have no _fade (1)", NUMBER(fade, 0, 1e6)},
    {"sky", "multiplies the light of the sky, but not of the sun (1)", NUMBER(sky, 0, 1e6)},
    {"softsky", "1 gathers the sky for each patch (the default), 0 for each sample", FIELD(soft_sky)},
    {"noskyfix", "a face gets only the first light_environment that it may see", OFF(sky_fix)},
    {"nospread", "ignore _spread, so that suns cast hard shadows", OFF(spread)},
    {"lights", "one more file of texture lights", FIELD(lights_file), .kind = OPTION_TEXT,
     .placeholder = "FILE"},
    {"texlightgap", "the default of _texlightgap, in texels (0)", NUMBER(texlight_gap, 0, 1e6)},
    {"texreflectgamma", "the exponent that turns a texture's colour into its reflectivity (1.76)",
     NUMBER(reflect_gamma, 0, 100)},
    {"texreflectscale", "the reflectivity of white (0.7)", NUMBER(reflect_scale, 0, 100)},
    {"notextures", "treat every texture as plain grey", OFF(textures)},
    {"dlight", "texture lights weaker than this are worked out for each patch (10)",
     NUMBER(strong_texlight, -1e9, 1e9)},
    {"noemitterrange", "treat each patch of a texture light as a point, however near", OFF(emitter_range)},
    {"smooth", "faces that meet at up to this angle are shaded as a curve (50)", NUMBER(smooth, 0, 180)},
    {"smooth2", "the same for faces with different textures (0); negative follows -smooth",
     NUMBER(smooth_between_textures, -1e6, 180)},
    {"blur", "the width of a luxel's filter, in luxels (1.5)", NUMBER(blur, 0, 16)},
    {"nobleedfix", "let the filter use samples that had to be moved", OFF(bleed_fix)},
    {"coring", "a style dimmer than this gets no bounce (0.01)", NUMBER(coring, 0, 1e6)},
    {"noopaque|nopaque", "brush entities cast no shadows", OFF(opaque)},
    {"blockopaque", "1 keeps samples out of opaque entities (the default)", FIELD(block_opaque)},
    {"nostudioshadow", "studio models cast no shadows", OFF(studio_shadows)},
    {"customshadowwithbounce", "zhlt_customshadow dims bounce too", FIELD(tinted_bounce)},
    {"rgbtransfers", "that dimming, and bounce through translucent textures, keep their colour",
     FIELD(coloured_transfers)},
    {"depth", "how thick translucent surfaces are, in units (2)", NUMBER(depth, 0, 1024)},
    {"chop", "the size of a patch, in texels (64)", NUMBER(chop, 1, 1e6)},
    {"texchop", "the size of a patch of a strong texture light (32)", NUMBER(texture_chop, 1, 1e6)},
    {"notexscale", "patch sizes are in units, whatever the texture scale", OFF(chop_by_texture_scale)},
    {"nosubdivide", "one patch for each face", OFF(subdivide)},
    {"nolerp", "a luxel takes the light of the nearest patch", OFF(interpolate)},
    {"ao", "ambient occlusion: darken corners and crevices", FIELD(occlusion)},
    {"aodepth", "how far away a surface still darkens, in units (48)", NUMBER(occlusion_depth, 1, 4096)},
    {"aoscale", "how strongly it does (1)", NUMBER(occlusion_scale, 0, 100)},
    {"softradius",
     "the default of _softradius: points and spots cast the soft shadows of a ball this large (0)",
     NUMBER(light_radius, 0, 1024)},
    {"drawoverload", "dim every luxel that is under the limiter, to show those over it",
     FIELD(draw_overload)},
    {"vismatrix|compress|rgbcompress", NO_MATRIX, .kind = OPTION_IGNORED, .arguments = 1},
    {"sparse|nomatrix", NO_MATRIX, .kind = OPTION_IGNORED},
    {"bscale", "it is obsolete; -texreflectscale sets the strength of bounce", .kind = OPTION_IGNORED,
     .arguments = 1},
    {"circus|drawlerp|drawnudge|drawpatch|drawedge|dump", "it shows the workings of another compiler",
     .kind = OPTION_IGNORED},
    {"drawsample", "it shows the workings of another compiler", .kind = OPTION_IGNORED, .arguments = 4},
};

const OptionGroup goldsrc_option_group = {"GoldSrc", OPTION_ROWS(rows),
                                          .offset = offsetof(RadOptions, goldsrc),
                                          .families = FAMILY_BIT(FAMILY_GOLDSRC)};

GoldsrcOptions goldsrc_default_options(void) {
    return (GoldsrcOptions){
        .bounces = 8,
        .bounce_quality = 1,
        .scale = 2,
        .gamma = 0.55,
        .direct_scale = 1,
        .limiter = 255,
        .fade = 1,
        .sky = 1,
        .reflect_gamma = 1.76,
        .reflect_scale = 0.7,
        .strong_texlight = 10,
        .coring = 0.01,
        .depth = 2,
        .soft_sky = true,
        .sky_fix = true,
        .spread = true,
        .textures = true,
        .emitter_range = true,
        .smooth = 50,
        .blur = 1.5,
        .bleed_fix = true,
        .opaque = true,
        .block_opaque = true,
        .studio_shadows = true,
        .chop = 64,
        .texture_chop = 32,
        .chop_by_texture_scale = true,
        .subdivide = true,
        .interpolate = true,
        .occlusion_depth = 48,
        .occlusion_scale = 1,
    };
}

static void take_number(const Entity *entity, const char *key, double *setting) {
    if (entity_number(entity, key, 0) > 0) *setting = min_of(entity_number(entity, key, 0), 1e6);
}

static void apply_compile_parameters(GoldsrcOptions *options, const Entity *entity) {
    if (entity_int(entity, "bounce", 0) > 0)
        options->bounces = min_int(entity_int(entity, "bounce", 0), 1000);
    take_number(entity, "dscale", &options->direct_scale);
    take_number(entity, "chop", &options->chop);
    take_number(entity, "texchop", &options->texture_chop);
    if (!vec3_is_zero(entity_vector(entity, "ambient"))) options->ambient = entity_vector(entity, "ambient");
    options->tinted_bounce |= entity_int(entity, "customshadowwithbounce", 0) != 0;
    options->coloured_transfers |= entity_int(entity, "rgbtransfers", 0) != 0;
    if (entity_int(entity, "hlrad", 0)) options->extra = entity_int(entity, "hlrad", 0) == 2;
}

static bool comes_after(const Arguments *arguments, const char *flag, const char *other) {
    return options_position(arguments, flag) > options_position(arguments, other);
}

void goldsrc_default_to_best(GoldsrcOptions *options, const Arguments *arguments) {
    if (!options_position(arguments, "extra")) options->extra = true;
    if (!options_position(arguments, "bounce") && options->extra) options->bounces = EXTRA_BOUNCES;
    if (!options_position(arguments, "bouncequality")) options->bounce_quality = 2;
}

void goldsrc_settle_options(GoldsrcOptions *options, const Arguments *arguments, const Entity *parameters) {
    if (options->extra && comes_after(arguments, "extra", "bounce"))
        options->bounces = max_int(options->bounces, EXTRA_BOUNCES);
    if (options->old_limiter && comes_after(arguments, "pre25", "limiter")) options->limiter = 188;
    if (!comes_after(arguments, "colourscale", "scale")) options->colour_scale = vec3_splat(options->scale);
    if (!comes_after(arguments, "colourgamma", "gamma")) options->colour_gamma = vec3_splat(options->gamma);
    if (options->smooth_between_textures < 0) options->smooth_between_textures = options->smooth;
    apply_compile_parameters(options, parameters);
    options->blur = max_of(options->blur, 1);
    if (options->fast) {
        options->bounces = 0;
        options->extra = false;
    }
}
