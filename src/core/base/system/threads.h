/* The system's threads. */
#pragma once
#include <stdbool.h>
#include <stddef.h>

#ifdef _WIN32
/* As large as Windows' own, so that windows.h, with its many macros, stays in one file. */
typedef void *Lock, *Condition, *ThreadHandle;
#else
#include <pthread.h>
typedef pthread_mutex_t Lock;
typedef pthread_cond_t Condition;
typedef pthread_t ThreadHandle;
#endif

void lock_create(Lock *lock);
void lock_destroy(Lock *lock);
void lock_take(Lock *lock);
void lock_release(Lock *lock);

void condition_create(Condition *condition);
void condition_destroy(Condition *condition);
void condition_wait(Condition *condition, Lock *lock);
void condition_wake_all(Condition *condition);

typedef struct {
    void (*body)(void *argument);
    void *argument;
    int number; /* among those of its pool */
    ThreadHandle handle;
} Thread;

/* `thread` must stay where it is until it is joined. */
bool thread_start(Thread *thread, size_t stack_bytes);
void thread_join(Thread *thread);
