/* Sky light and bounce, gathered by rays from the patches. */
#pragma once
#include "patches.h"

/* How a surface reflects and receives. */
typedef struct {
    Rgb reflectivity;
    int style;        /* if not 0, style 0 is reflected as this one too, and the other styles not at all */
    Rgb translucency; /* the share of its light that comes from behind */
    float power;      /* it takes light by this power of the cosine */
    float gain;
    int sky; /* which of the skies it lies under, or -1 */
} Reflector;

/* Light from every direction w that is open to the sky: an open floor under an even sky gets `mean`. */
typedef struct {
    Rgb mean, slope; /* mean + slope * (axis . w) */
    Vec3 axis;
    int style;
    int sky; /* the parts of one sky add up */
} SkyPart;

typedef ARRAY(SkyPart) SkyParts;

typedef struct {
    const Reflector *reflectors; /* by surface */
    SkyParts sky_parts;
    int bounces;
    float efficiency;       /* multiplies every reflectivity */
    float back_offset;      /* from a patch to the place from where its back is lit */
    TintEffect tint_effect; /* on bounce; they always tint the sky */
    bool coloured_bounce;   /* translucency keeps its colour in it */
    float quality;          /* multiplies the number of rays */
} GatherRules;

/* Adds the gathered light to the `own` light of every patch. They must be placed, lit and know their
 * neighbours. The last bounce leaves out the highlights (highlights.h), which are returned for the caller to
 * add. */
Lights bounce_by_gathering(const Scene *scene, Patches *patches, const GatherRules *rules);
