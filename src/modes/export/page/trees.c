/* The map's trees and visibility, with which the page walks and finds what the engine would draw. */
#include "core/base/each.h"
#include "core/formats/bsp/ibsp.h"
#include "core/world/sweep.h"
#include "page.h"

/* For each: where its row starts, or -1; which bit of a row stands for it, or -1; and its marksurfaces. */
static void add_leaves(Page *page, const Bsp *bsp) {
    bool by_cluster = game_of_bsp(bsp)->has_pvs_by_cluster;
    for (int i = 0; i < bsp->leaves.count; i++) {
        const BspLeaf *leaf = &bsp->leaves.items[i];
        const uint8_t *row = by_cluster ? ibsp_vis_row(bsp, leaf->cluster) : NULL;
        if (by_cluster)
            write_32(&page->words, row ? row - bsp->visibility.data : -1);
        else
            write_32(&page->words, i && bsp->visibility.size ? leaf->vis_offset : -1);
        write_32(&page->words, i > bsp->models.items[0].leaf_count ? -1 : by_cluster ? leaf->cluster : i - 1);
        write_32(&page->words, leaf->first_marksurface);
        write_32(&page->words, leaf->marksurface_count);
    }
    page_add_words(page, "leaves");
    json_bool(&page->json, "hasPackedRows", !by_cluster);
    json_text(&page->json, "visibility", export_base64(page->arena, "", bsp->visibility));
    for (int i = 0; i < bsp->marksurfaces.count; i++) write_32(&page->words, bsp->marksurfaces.items[i]);
    page_add_words(page, "marksurfaces");
}

static void add_obstacles(Page *page, const Bsp *bsp) {
    Level level = level_of(page->arena, bsp);
    json_array(&page->json, "obstacles");
    FOR_EACH (const Obstacle, obstacle, level.obstacles) {
        json_object(&page->json, NULL);
        json_int(&page->json, "head", hull_head((Hull){bsp, obstacle->model, 1}));
        json_vector(&page->json, "origin", obstacle->origin, 3);
        json_end_object(&page->json);
    }
    json_end_array(&page->json);
}

void page_add_trees(Page *page) {
    const Bsp *bsp = &page->run->bsp;
    Writer *words = &page->words;
    json_object(&page->json, "trees");
    for (int i = 0; i < bsp->planes.count; i++) {
        write_vector_f32(words, bsp_plane(bsp, i).normal);
        write_f32(words, bsp->planes.items[i].dist);
    }
    page_add_words(page, "planes");
    FOR_EACH (const BspNode, node, bsp->nodes)
        for (int i = 0; i < 3; i++) write_32(words, i ? node->children[i - 1] : node->plane);
    page_add_words(page, "nodes");
    FOR_EACH (const BspClipnode, node, bsp->clipnodes)
        for (int i = 0; i < 3; i++) write_32(words, i ? node->children[i - 1] : node->plane);
    page_add_words(page, "clipnodes");
    add_leaves(page, bsp);
    json_int(&page->json, "root", bsp->models.items[0].heads[0]);
    if (!game_of_bsp(bsp)->collides_with_brushes) add_obstacles(page, bsp);
    json_end_object(&page->json);
}
