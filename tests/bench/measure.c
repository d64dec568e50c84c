/* usage: measure SECONDS LOG PROGRAM [ARGUMENT...]
 * Runs a program with its output added to LOG, and prints its wall time in microseconds, its peak
 * memory in KiB and its processor time in microseconds. The exit code is 0, or 1 if the program failed, or 2
 * if it was stopped after SECONDS. With UNTIL in the environment, the run ends well at the first line of
 * output that holds that text. */
#define _XOPEN_SOURCE 700
#include <fcntl.h>
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

enum { PASSED, FAILED, STOPPED };

#ifdef __APPLE__
enum { MAXRSS_PER_KIB = 1024 };
#else
enum { MAXRSS_PER_KIB = 1 };
#endif

static long long microseconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * 1000000LL + now.tv_nsec / 1000;
}

/* An alarm outlives exec, so the time limit needs no watcher. */
static _Noreturn void become(char **command, int log, unsigned seconds) {
    dup2(log, STDOUT_FILENO);
    dup2(log, STDERR_FILENO);
    alarm(seconds);
    execv(command[0], command);
    perror(command[0]);
    _exit(FAILED);
}

static bool wait_for_text(int from, int log, const char *text) {
    FILE *output = fdopen(from, "r");
    bool found = false;
    for (char line[1024]; output && !found && fgets(line, sizeof line, output);)
        found = write(log, line, strlen(line)) > 0 && strstr(line, text);
    if (output) fclose(output);
    return found;
}

int main(int argc, char **argv) {
    int log = argc > 3 ? open(argv[2], O_WRONLY | O_CREAT | O_APPEND, 0666) : -1;
    if (log < 0) {
        fputs("usage: measure SECONDS LOG PROGRAM [ARGUMENT...]\n", stderr);
        return FAILED;
    }
    const char *until = getenv("UNTIL");
    int ends[2] = {-1, log};
    if (until && pipe(ends)) return FAILED;
    long long start = microseconds(), end = 0;
    pid_t child = fork();
    if (!child) become(argv + 3, ends[1], (unsigned)strtoul(argv[1], NULL, 10));
    if (until && child > 0 && !close(ends[1]) && wait_for_text(ends[0], log, until)) {
        end = microseconds();
        kill(child, SIGKILL);
    }
    int status;
    if (child < 0 || waitpid(child, &status, 0) < 0) {
        perror("measure");
        return FAILED;
    }
    long long elapsed = (end ? end : microseconds()) - start;
    struct rusage usage;
    getrusage(RUSAGE_CHILDREN, &usage);
    long long computed = (usage.ru_utime.tv_sec + usage.ru_stime.tv_sec) * 1000000LL +
                         usage.ru_utime.tv_usec + usage.ru_stime.tv_usec;
    printf("%lld %ld %lld\n", elapsed, usage.ru_maxrss / MAXRSS_PER_KIB, computed);
    if (WIFSIGNALED(status) && WTERMSIG(status) == SIGALRM) return STOPPED;
    return (until ? !end : status) ? FAILED : PASSED;
}
