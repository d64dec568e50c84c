/* A thread's clock takes a microsecond to ask, which is longer than many tasks. Between readings that are
 * close together the wall clock stands in for it. */
#include "meter.h"
#include "mapcore/pool.h"
#include "system.h"

#define TRUSTED_SECONDS 100e-6

static double ask_thread_clock(Meter *meter) {
    meter->thread_seconds = system_thread_seconds();
    meter->wall_seconds = system_seconds();
    return meter->thread_seconds;
}

void meter_count(Meter *meter) {
    double elapsed = system_seconds() - meter->wall_seconds;
    double now = elapsed < TRUSTED_SECONDS ? meter->thread_seconds + elapsed : ask_thread_clock(meter);
    if (now < meter->read_at) return;
    meter->work += now - meter->read_at;
    meter->chain += now - meter->read_at;
    meter->read_at = now;
}

void meter_skip(Meter *meter) { meter->read_at = ask_thread_clock(meter); }

double load_speed_up(Load load, int cores) {
    return load.work / ((load.work - load.chain) / cores + load.chain);
}
