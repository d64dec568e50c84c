/* Work and the longest chain, after Blumofe and Leiserson, "Scheduling multithreaded computations by work
 * stealing". Both are processor time, so neither a busy machine nor a small one changes them much. */
#pragma once

/* One thread's. It counts only while the thread computes, and not while it waits for others. */
typedef struct {
    double work;  /* all that this thread has done */
    double chain; /* from the start of the task that it is in, or else of the thread */
    double read_at;
    double thread_seconds, wall_seconds; /* when the thread's clock was last asked */
} Meter;

/* Adds the time since the last call of either to the work and the chain. */
void meter_count(Meter *meter);
/* Leaves that time out. */
void meter_skip(Meter *meter);
