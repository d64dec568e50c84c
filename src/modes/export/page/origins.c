/* What the page knows of the compile: its messages, and the source's brushes. A face may be merged from
 * several brushes, so the page gets their planes, and finds the one at the very point that is clicked. */
#include "core/base/each.h"
#include "page.h"

void page_add_messages(Page *page) {
    Json *json = &page->json;
    if (page->provenance.progress < PROGRESS_LEAKS) return;
    json_bool(json, "leaks", page->provenance.progress == PROGRESS_LEAKS);
    json_array(json, "messages");
    FOR_EACH (const StageMessage, kept, page->provenance.messages) {
        const Message *message = &kept->message;
        json_object(json, NULL);
        json_text(json, "severity", severity_name(message->severity));
        json_text(json, "name", message->name);
        json_text(json, "text", message->text);
        if (message->has_place) json_vector(json, "place", message->place, 2);
        if (message->source.entity_plus_one) json_int(json, "entity", message->source.entity_plus_one - 1);
        if (message->source.brush_plus_one) json_int(json, "brush", message->source.brush_plus_one - 1);
        json_end_object(json);
    }
    json_end_array(json);
}

static void write_shape(Writer *words, Source source, Box box, int side_count) {
    const int numbers[] = {source.entity_plus_one - 1, source.brush_plus_one - 1, source.line, side_count};
    for (size_t i = 0; i < COUNT_OF(numbers); i++) write_f32(words, (float)numbers[i]);
    write_vector_f32(words, box.min);
    write_vector_f32(words, box.max);
}

static void write_brush(Writer *words, Arena *scratch, const MapBrush *brush) {
    write_shape(words, brush->source, map_brush_box(scratch, brush), brush->side_count);
    for (const MapSide *side = brush->sides; side < brush->sides + brush->side_count; side++) {
        write_vector_f32(words, side->normal);
        write_f32(words, (float)vec3_dot(side->normal, side->point));
        write_f32(words, (float)side->line);
        write_f32(words, (float)side->texture);
    }
}

static void write_patch(Writer *words, const MapMesh *patch) {
    Box box = box_empty();
    for (int i = 0; i < patch->count; i++) box = box_add(box, vec3_of_floats(patch->points[i].at));
    write_shape(words, patch->source, box, 0);
}

/* A source that is gone, or cannot be read, is left out. */
void page_add_source(Page *page) {
    Arena *scratch = arena_create_child(page->arena);
    const char *path = page->provenance.sources.count ? page->provenance.sources.items[0].path
                                                      : tool_find_source(scratch, page->stem);
    Map map;
    if (source_read(scratch, page->run->tool->pool, path, csg_default_options().source, &map,
                    diag_create(scratch))) {
        json_object(&page->json, "source");
        json_text(&page->json, "file", path_name(path));
        json_bool(&page->json, "hasChanged", provenance_changed_source(scratch, NULL, &page->provenance));
        json_array(&page->json, "textures");
        for (int i = 0; i < map.textures.count; i++)
            json_text(&page->json, NULL, path_name(map.textures.items[i]));
        json_end_array(&page->json);
        FOR_EACH (const MapEntity, entity, map.entities) {
            FOR_EACH (const MapBrush, brush, entity->brushes) write_brush(&page->words, scratch, brush);
            FOR_EACH (const MapMesh, patch, entity->meshes) write_patch(&page->words, patch);
        }
        page_add_words(page, "shapes");
        json_end_object(&page->json);
    }
    arena_destroy(scratch);
}
