/* mapcsg's side of the stage cache: which of its files are kept, and how they are put back. */
#include "csg_reuse.h"
#include "core/csg_output/csg_output.h"

/* A key that covers only brushes serves Quake and GoldSrc. Quake 3 also has patches and models, so there any
 * change to the .map makes mapcsg run again. */
bool csg_reuse_find(void *owner, uint64_t key, bool key_covers_source, Bytes *notes) {
    static const char *const with_entities[] = {".hsz", FIRST_BSP_ENDING, NULL}, *const none[] = {NULL};
    Reuse *reuse = owner;
    reuse->in_key = key_covers_source ? tool_source_extensions : none;
    reuse->copied = with_entities;
    if (!reuse_find(reuse, key)) return false;
    reuse_repeat_messages(reuse, "");
    *notes = reuse->notes;
    return true;
}

bool csg_reuse_restore(Reuse *reuse, CsgOutput *csg) {
    for (int i = 0; i < reuse->outputs.count; i++) {
        StageOutput *output = &reuse->outputs.items[i];
        if (text_ends_nocase(output->path, ".hsz"))
            output->contents = csg_tables_for_entities(reuse->tool->arena, output->contents, csg);
    }
    return reuse_restore(reuse, &csg->bsp.entities);
}

void csg_reuse_keep(Reuse *reuse, const CsgResult *result) {
    reuse->end_message = result->shape_messages_end;
    reuse_keep(reuse, entities_text(reuse->tool->arena, &result->output.bsp.entities), result->notes);
}
