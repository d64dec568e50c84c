/* What the core needs from the operating system beyond C11 and threads. */
#pragma once
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

double system_seconds(void);
bool system_is_terminal(FILE *stream);
int system_process_id(void);
/* Lets other programs go first. */
void system_lower_priority(void);
/* Makes a full disk or a closed pipe an error that can be reported, not a signal. */
void system_ignore_write_signals(void);
/* A wish, which systems without huge pages ignore. */
void system_choose_pages(void *memory, size_t size, bool huge);
