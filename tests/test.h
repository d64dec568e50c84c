/* The test harness. A suite is a file tests/FOLDER/test_NAME.c that defines `void test_NAME(Test *)`. */
#pragma once
#include "mapcore/pool.h"
#include "mapcore/vector.h"
#include <math.h>

typedef struct {
    Arena *arena;      /* lives until the suite ends */
    Diag *diag;        /* collects messages silently; emptied for each case */
    Pool *pool;        /* two threads */
    const char *build; /* the build folder: the tools are in its bin */
    const char *suite, *name;
    const char *chosen_case; /* a part of the names of those that count; null for all */
    uint64_t random_state;
    int started, passed, failed, checks_in_case;
    bool case_failed;
} Test;

#define SUITE(name) void test_##name(Test *t);
#include "suites.inc"
#undef SUITE

/* Ends the last case and starts another. A case that checks nothing fails. False if CASE leaves it out: it
 * may then be skipped, or be run for what it prepares, and does not count. */
bool test_case(Test *t, const char *format, ...) PRINTF_LIKE(2, 3);
/* Returns `passed`, so that a test can stop early. */
bool test_check(Test *t, bool passed, const char *file, int line, const char *format, ...) PRINTF_LIKE(5, 6);
bool test_near(Test *t, double actual, double expected, double tolerance, const char *what, const char *file,
               int line);
bool test_text(Test *t, const char *actual, const char *expected, bool whole, const char *file, int line);

#define EXPECT(t, condition) test_check(t, (condition) != 0, __FILE__, __LINE__, "%s", #condition)
#define EXPECT_EQ(t, actual, expected) EXPECT_NEAR(t, actual, expected, 0)
#define EXPECT_NEAR(t, actual, expected, tolerance)                                                          \
    test_near(t, (double)(actual), (double)(expected), tolerance, #actual, __FILE__, __LINE__)
#define EXPECT_TEXT(t, actual, expected) test_text(t, actual, expected, true, __FILE__, __LINE__)
#define EXPECT_CONTAINS(t, actual, part) test_text(t, actual, part, false, __FILE__, __LINE__)
/* A diagnostic with this name, whose text contains `part`, was reported in this case. */
#define EXPECT_MESSAGE(t, name, part) EXPECT_CONTAINS(t, test_messages(t, name), part)
/* The texts of all such, joined. Null if there is none: `EXPECT(t, !test_messages(t, name))`. */
const char *test_messages(Test *t, const char *name);

/* From `low` up to `high`. The sequence is seeded by the case's name. */
double test_random(Test *t, double low, double high);
/* Each component within `reach` of zero. */
Vec3 test_random_vector(Test *t, double reach);
/* A new, empty folder under the build folder. */
const char *test_folder(Test *t);
/* Writes `name` in `folder`, and returns its path. */
const char *test_write(Test *t, const char *folder, const char *name, Bytes contents);

typedef struct {
    int status;
    const char *output;
} Ran;

/* Runs a shell command in `folder`, with the tools first on the path. */
Ran test_run(Test *t, const char *folder, const char *format, ...) PRINTF_LIKE(3, 4);
/* The command must end with `status`, and print `part`. */
void expect_run(Test *t, const char *folder, const char *command, Failure status, const char *part);
