/* What more cores would gain. docs/performance.md gives the method. */
#include "tool_steps.h"

enum { MANY_CORES = 16 };
/* Shorter links of the chain are not listed. */
#define LEAST_SHARE 0.01

static void list_serial_part(Diag *diag, double seconds, double least) {
    if (seconds >= least) diag_detail(diag, "  %9.2f ms on one thread", 1e3 * seconds);
}

static void list_chain(Diag *diag, const PoolLoad *load) {
    double least = LEAST_SHARE * load->whole.chain, rest = load->whole.chain;
    diag_detail(diag, "  the longest chain:");
    for (int i = 0; i < load->batches.count; i++) {
        const BatchLoad *batch = &load->batches.items[i];
        list_serial_part(diag, batch->serial_seconds, least);
        if (batch->load.chain >= least)
            diag_detail(diag, "  %9.2f ms of %.2f ms in %d tasks: %s", 1e3 * batch->load.chain,
                        1e3 * batch->load.work, batch->task_count,
                        batch->label ? batch->label : text_format(diag->arena, "batch %d", i + 1));
        rest -= batch->serial_seconds + batch->load.chain;
    }
    list_serial_part(diag, rest, least);
}

void tool_chart_load(Tool *tool) {
    PoolLoad load = pool_load(tool->pool);
    list_chain(tool->diag, &load);
    diag_detail(tool->diag, "  the budgets took %.2f ms, which are left out", 1e3 * load.left_out);
    diag_info(tool->diag,
              "  work %.2f ms, longest chain %.2f ms: predicted %.1f times as fast on %d cores as on one",
              1e3 * load.whole.work, 1e3 * load.whole.chain, load_speed_up(load.whole, MANY_CORES),
              MANY_CORES);
}
