/* Source's .vmf: nested blocks of quoted pairs. The text is read into a tree, which is then walked. */
#include "core/formats/map/map_edit.h"
#include "import.h"

/* A pair, or a block if it has no value. */
typedef struct Item {
    char *name, *value;
    int line;
    struct Item *first, *next;
} Item;

typedef struct {
    Import *import;
    Arena *arena; /* for the tree */
    const char *at;
    int line;
} Vmf;

static bool refuse(const Vmf *vmf, int line, const char *fault) {
    return diag_error(vmf->import->diag, source_line(vmf->import->map->path, line), "map-syntax",
                      "%s; mend this line, or save the map again from the editor", fault);
}

static void skip_blanks(Vmf *vmf) {
    for (;;) {
        for (; *vmf->at && (unsigned char)*vmf->at <= ' '; vmf->at++) vmf->line += *vmf->at == '\n';
        if (!text_starts(vmf->at, "//")) return;
        vmf->at += strcspn(vmf->at, "\n");
    }
}

/* Null if there is no word, or its quote is not closed. */
static char *parse_word(Vmf *vmf) {
    bool quoted = *vmf->at == '"';
    const char *start = vmf->at + quoted;
    size_t length = strcspn(start, quoted ? "\"\n" : "\"{} \t\n");
    if (quoted ? start[length] != '"' : !length) return NULL;
    vmf->at = start + length + quoted;
    return text_copy(vmf->arena, start, length);
}

static bool parse_items(Vmf *vmf, Item **link, int depth) {
    if (depth > MAX_NESTED) return refuse(vmf, vmf->line, "blocks nest too deeply");
    for (skip_blanks(vmf); *vmf->at != (depth ? '}' : 0); skip_blanks(vmf)) {
        if (!*vmf->at) return refuse(vmf, vmf->line, "the file ends inside a block");
        Item *item = *link = ARENA_NEW(vmf->arena, Item, 1);
        link = &item->next;
        item->line = vmf->line;
        item->name = parse_word(vmf);
        if (!item->name) return refuse(vmf, item->line, "expected a key or the name of a block");
        skip_blanks(vmf);
        if (*vmf->at == '{') {
            vmf->at++;
            if (!parse_items(vmf, &item->first, depth + 1)) return false;
            vmf->at++;
            continue;
        }
        item->value = parse_word(vmf);
        if (!item->value) return refuse(vmf, item->line, "expected a value in quotes, or {");
    }
    return true;
}

static bool is_block(const Item *item, const char *name) {
    return !item->value && text_equals_nocase(item->name, name);
}

static const Item *find_pair(const Item *block, const char *key) {
    const Item *item = block->first;
    while (item && !(item->value && text_equals_nocase(item->name, key))) item = item->next;
    return item;
}

static const char *value_of(const Item *block, const char *key) {
    const Item *pair = find_pair(block, key);
    return pair ? pair->value : "";
}

static bool read_numbers(const Vmf *vmf, const Item *side, const char *key, double *numbers, int count) {
    const Item *pair = find_pair(side, key);
    const char *at = value_of(side, key);
    Source source = source_line(vmf->import->map->path, pair ? pair->line : side->line);
    int found = 0;
    for (; found < count; found++) {
        const char *end =
            map_scan_number(&vmf->import->commas, at + strspn(at, "()[] \t"), source, &numbers[found]);
        if (!end || fabs(numbers[found]) > 16 * MAP_REACH) break;
        at = end;
    }
    if (found == count && !at[strspn(at, ")] \t")]) return true;
    return refuse(
        vmf, source.line,
        text_format(vmf->arena, "a side needs \"%s\" with %d numbers of ordinary size", key, count));
}

static void warn_no_equivalent(const Vmf *vmf, int entity, const Item *item, const char *text) {
    diag_warning(vmf->import->diag, (Source){vmf->import->map->path, item->line, entity + 1}, "no-equivalent",
                 "these games have no %s", text);
}

static bool read_side(const Vmf *vmf, int entity, const Item *side) {
    double plane[9], axes[2][5];
    if (!read_numbers(vmf, side, "plane", plane, 9) || !read_numbers(vmf, side, "uaxis", axes[0], 5) ||
        !read_numbers(vmf, side, "vaxis", axes[1], 5))
        return false;
    for (int i = 0; i < 9; i++)
        if (isnan(plane[i])) return refuse(vmf, side->line, "a point of this side is not a number");
    for (int axis = 0; axis < 2; axis++)
        import_mend_alignment(vmf->import, entity, side->line, axes[axis], 5);
    const Vec3 points[3] = {vec3(plane[0], plane[1], plane[2]), vec3(plane[3], plane[4], plane[5]),
                            vec3(plane[6], plane[7], plane[8])};
    import_side(vmf->import, entity, points, value_of(side, "material"),
                alignment_projection(axes[0], axes[1], axes[0][4], axes[1][4]), side->line);
    for (const Item *item = side->first; item; item = item->next)
        if (is_block(item, "dispinfo"))
            warn_no_equivalent(vmf, entity, item,
                               "displacements, so this side stays flat; shape it with brushes");
    return true;
}

static bool read_solids(const Vmf *vmf, int entity, const Item *block, bool is_hidden) {
    for (const Item *item = block->first; item; item = item->next) {
        if (is_block(item, "hidden") && !read_solids(vmf, entity, item, true)) return false;
        if (is_block(item, "connections") && item->first)
            warn_no_equivalent(vmf, entity, item,
                               "inputs and outputs, so these are left out; use target keys");
        if (!is_block(item, "solid")) continue;
        for (const Item *side = item->first; side; side = side->next)
            if (is_block(side, "side") && !read_side(vmf, entity, side)) return false;
        import_brush(vmf->import, entity, is_hidden, item->line);
    }
    return true;
}

static bool is_source_class(const char *classname) {
    static const char *const prefixes[] = {"prop_",         "func_instance", "func_areaportal",
                                           "func_occluder", "info_overlay",  "env_cubemap",
                                           "sky_camera"};
    for (size_t i = 0; i < COUNT_OF(prefixes); i++)
        if (text_starts(classname, prefixes[i])) return true;
    return false;
}

static bool read_entity(const Vmf *vmf, int entity, const Item *block, bool is_hidden) {
    Import *import = vmf->import;
    Entity *keys = import_keys(import, entity);
    keys->source.line = block->line;
    for (const Item *item = block->first; item; item = item->next)
        if (item->value && !text_equals_nocase(item->name, "id"))
            import_key(import, keys, text_format(import->arena, "%s", item->name),
                       text_format(import->arena, "%s", item->value), item->line);
    map_merge_repeated_keys(import->arena, keys);
    int hidden_before = import->hidden_count;
    if (!read_solids(vmf, entity, block, is_hidden)) return false;
    if (entity && is_source_class(entity_class(keys))) {
        warn_no_equivalent(vmf, entity, block,
                           text_format(vmf->arena, "%s, so it is left out", entity_class(keys)));
        import_drop_entity(import, entity);
    } else if (entity && import->hidden_count == hidden_before && import_hides(import, is_hidden)) {
        import_drop_entity(import, entity);
    }
    return true;
}

static bool is_active(const Item *block) { return text_equals(value_of(block, "active"), "1"); }

/* Round the block's own corners, and those of the active cordons in it. */
static Box cordon_box(const Item *block) {
    Box box = box_empty();
    for (const Item *item = block->first; item; item = item->next) {
        Vec3 corner;
        if (is_block(item, "box") || (is_block(item, "cordon") && is_active(item)))
            box = box_union(box, cordon_box(item));
        else if (item->value &&
                 (text_equals_nocase(item->name, "mins") || text_equals_nocase(item->name, "maxs")) &&
                 text_scan_numbers(item->value + (*item->value == '('), corner.at, 3) == 3)
            box = box_add(box, corner);
    }
    return box;
}

static bool read_blocks(const Vmf *vmf, const Item *first, bool is_hidden) {
    for (const Item *item = first; item; item = item->next) {
        if ((is_block(item, "world") && !read_entity(vmf, 0, item, is_hidden)) ||
            (is_block(item, "entity") && !read_entity(vmf, import_entity(vmf->import, 0), item, is_hidden)) ||
            (is_block(item, "hidden") && !read_blocks(vmf, item->first, true)))
            return false;
        if (is_block(item, "cordon") || is_block(item, "cordons")) {
            Box box = cordon_box(item);
            if (box_is_empty(box)) continue;
            vmf->import->map->cordon = box;
            vmf->import->map->cordon_is_on = is_active(item);
        }
    }
    return true;
}

bool vmf_parse(Import *import, Bytes file) {
    Vmf vmf = {import, arena_create_child(import->arena), .line = 1};
    vmf.at = text_decode(vmf.arena, file);
    Item *first = NULL;
    bool parsed = vmf.at ? parse_items(&vmf, &first, 0) && read_blocks(&vmf, first, false)
                         : diag_error(import->diag, source_file(import->map->path), "not-text",
                                      "this is not a text file; save or export it again");
    arena_destroy(vmf.arena);
    return parsed;
}
