/* Runs the suites: run BUILD_FOLDER [SUITE...]. With CASE in the environment, only the cases whose names hold
 * that text count. */
#define _XOPEN_SOURCE 700 /* NOLINT: the name is the C library's */
#include "test.h"
#include "core/base/message_kinds.h"
#include "mapcore/file.h"
#include "mapcore/hash.h"
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>

static bool is_chosen(const Test *t) { return !t->chosen_case || strstr(t->name, t->chosen_case); }

static void end_case(Test *t) {
    if (!t->name || !is_chosen(t)) return;
    if (!t->checks_in_case) test_check(t, false, __FILE__, __LINE__, "the case checks nothing");
    for (int i = 0; i < t->diag->messages.count; i++) {
        const char *name = t->diag->messages.items[i].name;
        if (name && !message_kind(name))
            test_check(t, false, __FILE__, __LINE__, "\"%s\" needs a row in src/core/base/message_kinds.c",
                       name);
    }
    for (int i = 0; t->case_failed && i < t->diag->messages.count && i < 20; i++)
        if (t->diag->messages.items[i].name &&
            !text_equals(t->diag->messages.items[i].name, "missing-texture"))
            printf("    reported: %s\n", t->diag->messages.items[i].text);
    if (t->case_failed)
        printf("    to run it alone: make test TESTS=%s CASE=\"%.*s\"\n", t->suite,
               (int)strcspn(t->name, "\"$`\\\n"), t->name);
    if (t->case_failed)
        t->failed++;
    else
        t->passed++;
}

bool test_case(Test *t, const char *format, ...) {
    end_case(t);
    va_list arguments;
    va_start(arguments, format);
    t->name = text_vformat(t->diag->arena, format, arguments);
    va_end(arguments);
    t->case_failed = false;
    t->checks_in_case = 0;
    t->random_state = text_hash_nocase(t->name);
    *t->diag = (Diag){.arena = t->diag->arena};
    t->started++;
    return is_chosen(t);
}

bool test_check(Test *t, bool passed, const char *file, int line, const char *format, ...) {
    if (!t->name) test_case(t, "(unnamed)");
    t->checks_in_case++;
    if (passed) return true;
    t->case_failed = true;
    if (!is_chosen(t)) return false;
    va_list arguments;
    va_start(arguments, format);
    printf("%s:%d: FAILED %s, %s: %s\n", file, line, t->suite, t->name,
           text_vformat(t->diag->arena, format, arguments));
    va_end(arguments);
    fflush(stdout);
    return false;
}

bool test_near(Test *t, double actual, double expected, double tolerance, const char *what, const char *file,
               int line) {
    return test_check(t, fabs(actual - expected) <= tolerance, file, line, "%s is %.12g, not %.12g", what,
                      actual, expected);
}

bool test_text(Test *t, const char *actual, const char *expected, bool whole, const char *file, int line) {
    bool passed = actual && (whole ? text_equals(actual, expected) : strstr(actual, expected) != NULL);
    return test_check(t, passed, file, line, "\"%.2000s\" %s \"%.2000s\"", actual ? actual : "(null)",
                      whole ? "is not" : "lacks", expected);
}

const char *test_messages(Test *t, const char *name) {
    Writer out = {.arena = t->arena};
    for (int i = 0; i < t->diag->messages.count; i++) {
        const Message *message = &t->diag->messages.items[i];
        if (message->name && text_equals(message->name, name)) write_text(&out, message->text);
    }
    return out.bytes.count ? writer_text(&out) : NULL;
}

double test_random(Test *t, double low, double high) {
    t->random_state += 0x9e3779b97f4a7c15U;
    return low + (high - low) * (double)(hash_mix(hash_mix(0, t->random_state), 0) >> 11) * 0x1p-53;
}

Vec3 test_random_vector(Test *t, double reach) {
    Vec3 vector;
    for (int axis = 0; axis < 3; axis++) vector.at[axis] = test_random(t, -reach, reach);
    return vector;
}

const char *test_folder(Test *t) {
    const char *name = text_format(t->arena, "tests/scratch/%s-%d", t->suite, t->started - 1);
    if (test_run(t, t->build, "rm -rf %s && mkdir -p %s", name, name).status)
        test_check(t, false, __FILE__, __LINE__, "cannot make %s", name);
    return path_join(t->arena, t->build, name);
}

const char *test_write(Test *t, const char *folder, const char *name, Bytes contents) {
    const char *path = path_join(t->arena, folder, name);
    if (!file_write(path, contents, t->diag))
        test_check(t, false, __FILE__, __LINE__, "cannot write %s", path);
    return path;
}

Ran test_run(Test *t, const char *folder, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    const char *command = text_vformat(t->arena, format, arguments);
    va_end(arguments);
    setenv("TEST_FOLDER", folder, 1);
    setenv("TEST_BUILD", t->build, 1);
    command = text_format(
        t->arena, "exec 2>&1 </dev/null; PATH=\"$TEST_BUILD/bin:$PATH\"; cd \"$TEST_FOLDER\" || exit 127; %s",
        command);
    FILE *pipe = popen(command, "r"); /* NOLINT(cert-env33-c): running the tools in a shell is the point */
    if (!pipe) return (Ran){-1, "cannot start a shell"};
    Writer out = {.arena = t->arena};
    for (int c; (c = getc(pipe)) != EOF;) write_8(&out, c);
    int status = pclose(pipe);
    return (Ran){WIFEXITED(status) ? WEXITSTATUS(status) : -1, writer_text(&out)};
}

void expect_run(Test *t, const char *folder, const char *command, Failure status, const char *part) {
    Ran ran = test_run(t, folder, "%s", command);
    test_check(t, ran.status == (int)status, __FILE__, __LINE__, "%s ended with %d, not %d:\n%.2000s",
               command, ran.status, status, ran.output);
    EXPECT_CONTAINS(t, ran.output, part);
}

static void run_suite(Test *t, const char *name, void (*suite)(Test *), int argc, char **argv) {
    bool chosen = argc == 2;
    for (int i = 2; i < argc; i++) chosen |= text_starts(name, argv[i]);
    if (!chosen) return;
    t->suite = name;
    t->arena = arena_create(NULL, NULL);
    t->diag = diag_create(t->arena);
    t->pool = pool_create(t->arena, 2, t->diag);
    suite(t);
    end_case(t);
    t->name = NULL;
    pool_destroy(t->pool);
    arena_destroy(t->arena);
}

int main(int argc, char **argv) {
    char *build = argc > 1 ? realpath(argv[1], NULL) : NULL;
    if (!build) {
        puts("usage: run BUILD_FOLDER [SUITE...]");
        return 2;
    }
    Test t = {.build = build, .chosen_case = getenv("CASE")};
#define SUITE(name) run_suite(&t, #name, test_##name, argc, argv);
#include "suites.inc"
    free(build);
    printf("%d passed, %d failed\n", t.passed, t.failed);
    return t.failed || !t.passed;
}
