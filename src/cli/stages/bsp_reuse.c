/* mapbsp's side of the stage cache: which files its key stands for, and which messages are repeated. */
#include "bsp_reuse.h"

bool bsp_reuse_find(Reuse *reuse, const CsgOutput *csg, uint64_t hash, const BspOptions *options) {
    static const char *const csg_files[] = {".hsz",
                                            ".p0",
                                            ".p1",
                                            ".p2",
                                            ".p3",
                                            ".p4",
                                            ".p5",
                                            ".p6",
                                            ".p7",
                                            ".b0",
                                            ".b1",
                                            ".b2",
                                            ".b3",
                                            ".b4",
                                            ".b5",
                                            ".b6",
                                            ".b7",
                                            ".bsp",
                                            FIRST_BSP_ENDING,
                                            NULL};
    reuse->in_key = csg_files;
    reuse->check_warns = true;
    if (!reuse_find(reuse, bsp_hash_input(reuse->tool->arena, hash, csg, options))) return false;
    Diag *warnings = diag_create(reuse->tool->arena);
    if (!bsp_notes_hold(reuse->tool->arena, csg, options, reuse->notes, warnings)) return false;
    reuse_repeat_messages(reuse, "entity-in-solid");
    for (int i = 0; i < warnings->messages.count; i++)
        diag_add(reuse->tool->diag, warnings->messages.items[i]);
    return true;
}

void bsp_reuse_keep(const Reuse *reuse, const CsgOutput *csg, const BspResult *result) {
    reuse_keep(reuse, entities_text(reuse->tool->arena, &csg->bsp.entities), result->notes);
}
