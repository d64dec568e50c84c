#define _GNU_SOURCE /* NOLINT: the name is the C library's */
#include "system.h"
#include "mapcore/pool.h"
#include "mapcore/vector.h"
#include <sched.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <time.h>
#include <unistd.h>

double system_seconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
}

bool system_is_terminal(FILE *stream) { return isatty(fileno(stream)); }

int system_process_id(void) { return (int)getpid(); }

void system_lower_priority(void) { setpriority(PRIO_PROCESS, 0, 10); }

void system_ignore_write_signals(void) {
    signal(SIGXFSZ, SIG_IGN);
    signal(SIGPIPE, SIG_IGN);
}

void system_choose_pages(void *memory, size_t size, bool huge) {
#ifdef MADV_HUGEPAGE
    enum { HUGE_PAGE = 2 << 20 };
    size_t skipped = (0 - (uintptr_t)memory) % HUGE_PAGE;
    if (size >= skipped + HUGE_PAGE)
        madvise((char *)memory + skipped, (size - skipped) / HUGE_PAGE * HUGE_PAGE,
                huge ? MADV_HUGEPAGE : MADV_NOHUGEPAGE);
#else
    (void)memory;
    (void)size;
    (void)huge;
#endif
}

/* A container's share of the processors, or 0 if it has no such limit. */
static int quota_cores(void) {
    FILE *file = fopen("/sys/fs/cgroup/cpu.max", "r");
    if (!file) return 0;
    char line[64];
    double quota_and_period[2];
    bool limited = fgets(line, sizeof line, file) && text_scan_numbers(line, quota_and_period, 2) == 2 &&
                   quota_and_period[1] > 0;
    fclose(file);
    return limited ? (int)clamp_to(ceil(quota_and_period[0] / quota_and_period[1]), 1, 1e6) : 0;
}

int pool_default_size(void) {
    int cores = (int)sysconf(_SC_NPROCESSORS_ONLN), quota = quota_cores();
#ifdef __linux__
    cpu_set_t allowed;
    if (sched_getaffinity(0, sizeof allowed, &allowed) == 0) cores = CPU_COUNT(&allowed);
#endif
    return max_int(1, quota ? min_int(cores, quota) : cores);
}
