/* A leaf plays an ambient sound, at full volume, if a leaf that it sees has a face that makes it. */
#include "core/formats/bsp/surface_keys.h"
#include "steps.h"

enum { FULL_VOLUME = 255, CLUSTERS_PER_TASK = 256 };

typedef struct {
    const char *texture_prefix;
    Ambient sound;
    size_t muted_by; /* a bool of VisOptions */
} Voice;

/* Engines have no sound for slime, so it borrows water's. */
static const Voice quake_voices[] = {
    {"sky", AMBIENT_SKY, offsetof(VisOptions, no_sky_sound)},
    {"*water", AMBIENT_WATER, offsetof(VisOptions, no_water_sound)},
    {"*04water", AMBIENT_WATER, offsetof(VisOptions, no_water_sound)},
    {"*slime", AMBIENT_WATER, offsetof(VisOptions, no_slime_sound)},
    {"*lava", AMBIENT_LAVA, offsetof(VisOptions, no_lava_sound)},
};

typedef struct {
    const Voice *items;
    int count;
} Voices;

static const Voices voices_by_game[FAMILY_COUNT] = {
    [FAMILY_QUAKE] = {quake_voices, (int)COUNT_OF(quake_voices)}};

/* Sets of sounds have a bit for each Ambient. */
static unsigned sounds_of_texture(const char *name, Voices voices, const VisOptions *options) {
    for (int i = 0; i < voices.count; i++) {
        const Voice *voice = &voices.items[i];
        if (text_starts_nocase(name, voice->texture_prefix))
            return *(const bool *)((const char *)options + voice->muted_by) ? 0 : 1U << voice->sound;
    }
    return 0;
}

static const uint8_t *sounds_by_texinfo(Arena *arena, const Bsp *bsp, const SurfaceKeys *keys,
                                        const VisOptions *options) {
    Voices voices = voices_by_game[game_of_format(bsp->format)->family];
    uint8_t *sounds = ARENA_NEW(arena, uint8_t, bsp->texinfos.count);
    for (int i = 0; !options->no_ambient && i < bsp->texinfos.count; i++) {
        const Texture *texture = bsp_face_texture(bsp, &(BspFace){.texinfo = i});
        unsigned made = sounds_of_texture(texture->name, voices, options);
        const Entity *group = surface_keys_of(keys, i);
        if (made && !entity_int(group ? group : &bsp->entities.items[0], "_noambient", 0))
            sounds[i] = (uint8_t)made;
    }
    return sounds;
}

static unsigned sounds_of_leaf(const Bsp *bsp, const BspLeaf *leaf, const uint8_t *by_texinfo) {
    unsigned sounds = 0;
    for (int i = 0; i < leaf->marksurface_count; i++)
        sounds |= by_texinfo[bsp->faces.items[bsp->marksurfaces.items[leaf->first_marksurface + i]].texinfo];
    return sounds;
}

/* For each sound, a row of bits for the clusters that make it. */
static BitMatrix find_makers(Arena *arena, const Bsp *bsp, const BitMatrix *pvs,
                             const IntArray *leaf_clusters, const uint8_t *by_texinfo) {
    BitMatrix makers = {ARENA_NEW(arena, uint64_t, AMBIENT_COUNT * pvs->row_words), pvs->size,
                        pvs->row_words};
    for (int i = 0; i < leaf_clusters->count; i++) {
        unsigned sounds =
            leaf_clusters->items[i] < 0 ? 0 : sounds_of_leaf(bsp, &bsp->leaves.items[i + 1], by_texinfo);
        for (int sound = 0; sound < AMBIENT_COUNT; sound++)
            if (sounds >> sound & 1) matrix_set(&makers, sound, leaf_clusters->items[i]);
    }
    return makers;
}

typedef struct {
    const BitMatrix *pvs;
    BitMatrix makers;
    uint8_t *heard; /* by cluster */
} Listening;

static void listen_in_clusters(void *context, int task, Worker *worker) {
    const Listening *work = context;
    int end = min_int((task + 1) * CLUSTERS_PER_TASK, work->pvs->size);
    for (int cluster = task * CLUSTERS_PER_TASK; cluster < end; cluster++)
        for (int sound = 0; sound < AMBIENT_COUNT; sound++)
            if (matrix_row_meets(work->pvs, cluster, matrix_word(&work->makers, sound, 0)))
                work->heard[cluster] |= (uint8_t)(1 << sound);
    (void)worker;
}

bool ambient_store(Arena *arena, Pool *pool, Bsp *bsp, const BitMatrix *pvs, const PortalGraph *portals,
                   const VisOptions *options, Diag *diag) {
    SurfaceKeys keys;
    if (!surface_keys_read(arena, bsp, &keys, diag)) return false;
    const IntArray *leaf_clusters = &portals->leaf_clusters;
    Listening work = {
        pvs, find_makers(arena, bsp, pvs, leaf_clusters, sounds_by_texinfo(arena, bsp, &keys, options)),
        ARENA_NEW(arena, uint8_t, pvs->size)};
    pool_for(pool, NULL, (pvs->size + CLUSTERS_PER_TASK - 1) / CLUSTERS_PER_TASK, listen_in_clusters, &work);
    for (int i = 0; i < leaf_clusters->count; i++) {
        unsigned heard = leaf_clusters->items[i] < 0 ? 0 : work.heard[leaf_clusters->items[i]];
        for (int sound = 0; sound < AMBIENT_COUNT; sound++)
            bsp->leaves.items[i + 1].ambient[sound] = heard >> sound & 1 ? FULL_VOLUME : 0;
    }
    return true;
}
