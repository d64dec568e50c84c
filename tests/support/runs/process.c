#define _XOPEN_SOURCE 700
#include "process.h"
#include <fcntl.h>
#include <poll.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

static void become_tool(const char *folder, char *const *argv, int output, Hardship hardship) {
    int unread[2];
    dup2(output, STDERR_FILENO);
    if (hardship.lacks_reader && pipe(unread) == 0 && close(unread[0]) == 0) output = unread[1];
    dup2(output, STDOUT_FILENO);
    rlim_t max = (rlim_t)hardship.max_file_bytes;
    if (max) setrlimit(RLIMIT_FSIZE, &(struct rlimit){max, max});
    if (chdir(folder) == 0) execv(argv[0], argv);
    _Exit(127);
}

Process process_start(Test *t, const char *folder, const TextArray *words, Hardship hardship) {
    Arena *scratch = arena_create_child(t->arena);
    char **argv = arena_alloc_zeroed(scratch, (size_t)words->count + 1, sizeof(char *));
    argv[0] = text_format(scratch, "%s/bin/%s", t->build, words->items[0]);
    for (int i = 1; i < words->count; i++) argv[i] = text_format(scratch, "%s", words->items[i]);
    int ends[2];
    if (pipe(ends) != 0) abort();
    for (int i = 0; i < 2; i++) fcntl(ends[i], F_SETFD, FD_CLOEXEC);
    pid_t child = fork();
    if (child < 0) abort();
    if (!child) become_tool(folder, argv, ends[1], hardship);
    close(ends[1]);
    arena_destroy(scratch);
    return (Process){child, ends[0]};
}

bool process_says_something(Process process) {
    return poll(&(struct pollfd){.fd = process.output, .events = POLLIN}, 1, 20000) > 0;
}

Ran process_finish(Arena *arena, Process process) {
    Writer out = {.arena = arena};
    uint8_t piece[4096];
    for (ssize_t size; (size = read(process.output, piece, sizeof piece)) > 0;)
        write_bytes(&out, (Bytes){piece, (size_t)size});
    close(process.output);
    int status = 0;
    waitpid(process.id, &status, 0);
    return (Ran){WIFEXITED(status) ? WEXITSTATUS(status) : -1, writer_text(&out)};
}
