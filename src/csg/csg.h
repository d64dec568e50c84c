/* mapcsg: from a source map to each hull's brushes and visible polygons. */
#pragma once
#include "core/csg_output/csg_output.h"
#include "core/games/files/game_files.h"
#include "mapcore/pool.h"
#include "source.h"

/* In the order that info_compile_parameters numbers them. */
typedef enum {
    CLIP_SMALLEST,
    CLIP_NORMALIZED,
    CLIP_SIMPLE,
    CLIP_PRECISE,
    CLIP_LEGACY,
    CLIP_TYPE_COUNT
} ClipType;
extern const char *const clip_type_names[CLIP_TYPE_COUNT + 1];

enum { NOT_CHOSEN = -1 };

typedef struct {
    int game;   /* a Game, or NOT_CHOSEN */
    int format; /* a FormatChoice */
    const char *program_folder;
    const Arguments *arguments; /* the flags that were given, which outrank the map; may be null */
    SourceOptions source;
    bool only_entities, clip_hulls;
    double scale, world_extent;

    TextArray wad_folders, external_wad_folders, included_wads;
    const char *wad_config, *wad_config_file;
    bool embed_all, embed_none, drop_unused_wads, placeholders, empty_placeholders;

    ClipType clip_type;
    bool ignores_bevels; /* every side grows */
    const char *hull_file, *null_file;
    bool clip_economy, sky_clips, hide_triggers, use_null_file, share_light_names;
    double tiny_area, overlap_percent;

    TextArray added_maps, alias_files, texture_rename_files;
    bool see_through_liquids, lit_liquids, lit_sky, lit_specials, detail_is_structural, draw_skip,
        model_liquids;
    bool omit_layers, omit_detail, omit_walls, omit_fences, omit_illusionary, lock_origin_textures;
    bool trigger_models, brush_list, brush_list_only;

    const char *region; /* two corners, or "" for the map's own; null if not asked for */
    bool ignores_regions;
    struct CsgReuse *reuse; /* may be null */
    GamePaths game_paths;
    double luxel_units;
} CsgOptions;

extern const OptionSet csg_option_set;
CsgOptions csg_default_options(void);

/* From the flags, else the editor's comment, the WADs' kind or the brush syntax. `reason` says which. */
const Game *csg_choose_game(Arena *arena, const Map *map, const CsgOptions *options, const char **reason);

typedef struct {
    CsgOutput stage;
    bool numbers_styles;              /* of switched lights; otherwise maprad does */
    bool only_entities;               /* then the stage holds only entities and model bounds */
    ARRAY(Texture) external_textures; /* the pixels that the .bsp lacks, for lighting */
    TextArray game_folders;           /* in place of those, for a game that has shaders */
} CsgResult;

/* Readies a map of GoldSrc or Quake for a writer that knows only brushes, and texels. */
bool csg_make_plain(Arena *arena, Map *map, const Game *game, const CsgOptions *options, Diag *diag);
/* Changes `map` as it goes. The result lives in `arena` and in the pool's workers. */
bool csg_compile(Arena *arena, Pool *pool, Map *map, const Game *game, const CsgOptions *options,
                 CsgResult *result, Diag *diag);
/* Puts the entities of `result` into a map compiled before, if its brush models are still the same. */
bool csg_replace_entities(Arena *arena, const CsgResult *result, Bsp *bsp, Diag *diag);
