#include "core/base/context.h"
#include "core/base/exact_math.h"
#include "core/base/system/gathering.h"
#include "core/base/system/system.h"
#include "mapcore/file.h"
#include "mapcore/hash.h"
#include "test.h"
#include <stdatomic.h>

static void test_numbers(Test *t) {
    static const struct {
        const char *text;
        bool valid;
        double value;
    } cases[] = {
        {"12", true, 12},       {"-0.125", true, -0.125}, {"+.5", true, 0.5}, {"3.", true, 3},
        {"1e-007", true, 1e-7}, {"2.5E+2", true, 250},    {"0.1", true, 0.1}, {"1,5", false, 0},
        {"nan", false, 0},      {"1e999", false, 0},      {"-", false, 0},    {"", false, 0},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        test_case(t, "number \"%s\"", cases[i].text);
        double value = 0;
        EXPECT_EQ(t, text_is_number(cases[i].text, &value), cases[i].valid);
        if (cases[i].valid) EXPECT_EQ(t, value, cases[i].value);
    }
    test_case(t, "decimals are short");
    Writer out = {.arena = t->arena};
    static const double values[] = {0, -0.0000001, 100, -12.5, 0.000125, 1.9999999};
    for (size_t i = 0; i < COUNT_OF(values); i++) {
        write_decimal(&out, values[i], 6);
        write_text(&out, " ");
    }
    EXPECT_TEXT(t, writer_text(&out), "0 0 100 -12.5 0.000125 2 ");
}

static void test_decoding(Test *t) {
#define SAVED(name, text)                                                                                    \
    {                                                                                                        \
        name, { (const uint8_t *)(text), sizeof(text) - 1 }                                                  \
    }
    static const struct {
        const char *name;
        Bytes saved;
    } cases[] = {
        SAVED("CRLF", "x\r\n\xc3\xa9\r\n"),
        SAVED("CR", "x\r\xc3\xa9\r"),
        SAVED("mark", "\xef\xbb\xbfx\n\xc3\xa9\n"),
        SAVED("UTF-16 LE", "\xff\xfex\0\n\0\xe9\0\n\0"),
        SAVED("UTF-16 BE, no mark", "\0x\0\n\0\xe9\0\n"),
        SAVED("Ctrl-Z", "x\n\xc3\xa9\n\x1a"),
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        test_case(t, "text saved as %s", cases[i].name);
        EXPECT_TEXT(t, text_decode(t->arena, cases[i].saved), "x\n\xc3\xa9\n");
    }
    test_case(t, "binary is not text");
    EXPECT(t, !text_decode(t->arena, (Bytes){(const uint8_t *)"abc\0def", 7}));
}

static void test_exact_math(Test *t) {
    test_case(t, "exact math agrees with libm");
    for (int i = 0; i < 2000; i++) {
        double x = test_random(t, -800, 800), y = test_random(t, -1, 1);
        EXPECT_NEAR(t, exact_sin_degrees(x), sin(x * PI / 180), 1e-14);
        EXPECT_NEAR(t, exact_cos_degrees(x), cos(x * PI / 180), 1e-14);
        EXPECT_NEAR(t, exact_atan2(y, x / 800), atan2(y, x / 800), 1e-14);
        EXPECT_NEAR(t, exact_acos(y), acos(y), 1e-14);
        EXPECT_NEAR(t, exact_pow(fabs(x), 3 * y) / pow(fabs(x), 3 * y), 1, 1e-13);
    }
    EXPECT_EQ(t, exact_cos_degrees(-270), 0);
    EXPECT_EQ(t, exact_sin_degrees(-270), 1);
}

static int compare_tens(const void *a, const void *b, const void *context) {
    (void)context;
    return *(const int *)a / 10 - *(const int *)b / 10;
}

static void test_containers(Test *t) {
    test_case(t, "sorting keeps ties in order");
    int values[] = {35, 12, 31, 19, 10, 4, 33};
    array_sort(t->arena, values, 7, sizeof *values, compare_tens, NULL);
    EXPECT(t, memcmp(values, (int[]){4, 12, 19, 10, 35, 31, 33}, sizeof values) == 0);

    test_case(t, "a hash index finds every value of a hash");
    HashIndex index = {0};
    for (int i = 0; i < 1000; i++) hash_index_add(t->arena, &index, (uint64_t)(i % 100), i);
    int found = 0;
    for (HashSearch search = hash_search(&index, 42); hash_next(&search);) found += search.value % 100 == 42;
    EXPECT_EQ(t, found, 10);
}

typedef struct {
    int depth;
    int sizes[3];
} Brood;

static void count_brood(void *context, int index, Worker *worker) {
    Brood *parent = context, *own = ARENA_COPY(worker->scratch, Brood, &(Brood){parent->depth + 1}, 1);
    worker_for(worker, own->depth < 8 ? 3 : 0, count_brood, own);
    parent->sizes[index] = 1 + own->sizes[0] + own->sizes[1] + own->sizes[2];
}

static void say_index(void *context, int index, Worker *worker) {
    (void)context;
    diag_info(worker->diag, "%d", index);
}

static void test_pool(Test *t) {
    test_case(t, "a task waits for its inner tasks, and its scratch outlasts them");
    Brood brood = {0};
    pool_for(t->pool, NULL, 3, count_brood, &brood);
    for (int i = 0; i < 3; i++) EXPECT_EQ(t, brood.sizes[i], 3280);

    test_case(t, "messages come in task order");
    pool_for(t->pool, NULL, 3000, say_index, NULL);
    EXPECT_EQ(t, t->diag->messages.count, 3000);
    for (int i = 0; i < t->diag->messages.count; i++)
        EXPECT_TEXT(t, t->diag->messages.items[i].text, text_format(t->arena, "%d", i));
}

/* Uses the thread's own clock, so that a busy machine changes nothing. */
static void compute_for(double seconds) {
    for (double end = system_thread_seconds() + seconds; system_thread_seconds() < end;) continue;
}

#define UNIT_SECONDS 0.004

static void compute_units(void *context, int index, Worker *worker) {
    (void)context, (void)worker;
    compute_for((index + 1) * UNIT_SECONDS);
}

/* Work 7, chain 4. */
static void compute_and_fork(void *context, int index, Worker *worker) {
    (void)index;
    compute_for(UNIT_SECONDS);
    worker_for(worker, 3, compute_units, context);
}

static void keep_multiples(void *context, int first, int end, Worker *worker) {
    IntArray found = {0};
    for (int i = first; i < end; i++)
        if (i % 7 == 0 && i / 1000 % 2 == 0) ARRAY_PUSH(worker->scratch, &found, i);
    gathering_keep(context, worker, first / 100, found.items, found.count);
}

static void test_gathering(Test *t) {
    enum { COUNT = 1000050 };
    test_case(t, "the parts of a list are joined in order, though some are empty");
    Worker *worker = pool_owner(t->pool);
    Gathering *gathering = gathering_start(worker, range_count(COUNT, 100), sizeof(int));
    worker_for_ranges(worker, COUNT, 100, keep_multiples, gathering);
    IntArray all;
    GATHERING_JOIN(t->arena, worker, gathering, &all);
    int count = 0, wrong = 0;
    for (int i = 0; i < COUNT; i += 7)
        if (i / 1000 % 2 == 0) wrong += count >= all.count || all.items[count++] != i;
    EXPECT_EQ(t, wrong, 0);
    EXPECT_EQ(t, all.count, count);
}

static void test_idle_pages(Test *t) {
    enum { BLOCKS = 64, BLOCK_BYTES = 200000, LARGE_BYTES = 40 << 20 };
    test_case(t, "blocks in use outlast the return of the idle pages between them");
    Arena *family = arena_create(NULL, NULL),
          *arenas[2] = {arena_create_child(family), arena_create_child(family)};
    uint8_t *blocks[BLOCKS];
    for (int i = 0; i < BLOCKS; i++)
        blocks[i] = memset(arena_alloc(arenas[i % 2], BLOCK_BYTES, 1), 1 + i, BLOCK_BYTES);
    arena_empty(arenas[0]);
    uint8_t *large = ARENA_RAW(arenas[0], uint8_t, LARGE_BYTES);
    large[0] = large[LARGE_BYTES - 1] = 0;
    for (int i = 0; i < BLOCKS; i += 2)
        blocks[i] = memset(arena_alloc(arenas[0], BLOCK_BYTES, 1), 1 + i, BLOCK_BYTES);
    int wrong = 0;
    for (int i = 0; i < BLOCKS; i++)
        wrong += blocks[i][0] != 1 + i || memcmp(blocks[i], blocks[i] + 1, BLOCK_BYTES - 1) != 0;
    EXPECT_EQ(t, wrong, 0);
    arena_destroy(family);
}

static void test_load(Test *t) {
    for (int threads = 1; threads <= 5; threads += 4) {
        test_case(t, "the work and the longest chain of nested tasks, on %d threads", threads);
        Pool *pool = pool_create(t->arena, threads, t->diag);
        pool_measure(pool);
        Load before = pool_load(pool).whole;
        compute_for(2 * UNIT_SECONDS);
        pool_for(pool, NULL, 4, compute_and_fork, NULL);
        PoolLoad load = pool_load(pool);
        double work = (load.whole.work - before.work) / UNIT_SECONDS,
               chain = (load.whole.chain - before.chain) / UNIT_SECONDS;
        EXPECT(t, work > 29.5 && chain > 5.9);
        /* Where a thread's clock runs on while it waits, there is no upper bound. */
        double slept_at = system_thread_seconds();
        system_sleep(2 * UNIT_SECONDS);
        if (system_thread_seconds() - slept_at < UNIT_SECONDS) EXPECT(t, work < 45 && chain < 12);
        if (EXPECT_EQ(t, load.batches.count, 1))
            EXPECT(t, load.batches.items[0].load.chain > 3.9 * UNIT_SECONDS);
        pool_destroy(pool);
    }
    test_case(t, "the predicted speed-up");
    EXPECT_EQ(t, load_speed_up((Load){5, 5}, 16), 1);
    EXPECT_EQ(t, load_speed_up((Load){45, 1}, 16), 12);
}

typedef struct {
    Pool *pool;
    atomic_bool cancelled;
    atomic_int started, went_on_with_gaps;
} Doomed;

static void cancel_at_last(void *context, int index, Worker *worker) {
    Doomed *doomed = context;
    (void)index, (void)worker;
    if (atomic_fetch_add(&doomed->started, 1) == 150) atomic_store(&doomed->cancelled, true);
}

static void start_hundred(void *context, int index, Worker *worker) {
    Doomed *doomed = context;
    bool was_cancelled = atomic_load(&doomed->cancelled);
    (void)index;
    worker_for(worker, 100, cancel_at_last, doomed);
    atomic_fetch_add(&doomed->went_on_with_gaps, was_cancelled);
}

static bool start_ten_thousand(void *job) {
    Doomed *doomed = job;
    pool_for(doomed->pool, NULL, 100, start_hundred, doomed);
    atomic_fetch_add(&doomed->went_on_with_gaps, atomic_load(&doomed->cancelled));
    return true;
}

static void test_cancelling(Test *t) {
    test_case(t, "nothing goes on after a batch that was cut short");
    Doomed doomed = {t->pool};
    Context context = {.pool = t->pool, .diag = t->diag, .cancelled = &doomed.cancelled};
    EXPECT(t, !context_run(t->arena, &context, start_ten_thousand, &doomed));
    EXPECT(t, atomic_load(&doomed.started) < 10000);
    EXPECT_EQ(t, atomic_load(&doomed.went_on_with_gaps), 0);

    test_case(t, "the pool serves again after a cancelled run");
    atomic_store(&doomed.cancelled, false);
    atomic_store(&doomed.started, 1000);
    EXPECT(t, context_run(t->arena, &context, start_ten_thousand, &doomed));
    EXPECT_EQ(t, atomic_load(&doomed.started), 11000);
}

static void test_files(Test *t) {
    test_case(t, "files are found with any slash and case");
    const char *folder = test_folder(t), *path = test_write(t, folder, "Stone.WAD", bytes_of_text("x"));
    EXPECT(t, file_find(t->arena, text_format(t->arena, "%s\\stone.wad", folder)));
    EXPECT(t, !file_find(t->arena, text_format(t->arena, "%s\\tone.wad", folder)));

    test_case(t, "a failed write names the file");
    EXPECT(t, !file_write(path_join(t->arena, path, "under-a-file"), bytes_of_text("x"), t->diag));
    EXPECT_MESSAGE(t, "unwritable-file", "under-a-file: error:");
    EXPECT_EQ(t, t->diag->failure, FAILURE_SYSTEM);
}

static void test_shared_memory_work(Test *t) {
    test_case(t, "a large array is cleared to its last byte");
    enum { SIZE = (9 << 20) + 5 };
    ArenaMark mark = arena_mark(t->arena);
    memset(ARENA_RAW(t->arena, uint8_t, SIZE), 1, SIZE);
    arena_rewind(t->arena, mark);
    uint8_t *bytes = pool_alloc_zeroed(t->pool, t->arena, SIZE, 1);
    EXPECT(t, !memchr(bytes, 1, SIZE));

    test_case(t, "a large file is read whole by several threads");
    for (int i = 0; i < SIZE; i++) bytes[i] = (uint8_t)(i % 251 + 1);
    const char *path = test_write(t, test_folder(t), "large", (Bytes){bytes, SIZE});
    Bytes read;
    if (EXPECT(t, file_read_shared(t->arena, t->pool, path, &read, t->diag)) && EXPECT_EQ(t, read.size, SIZE))
        EXPECT(t, memcmp(read.data, bytes, SIZE) == 0 && !read.data[SIZE]);
    file_discard(path);

    test_case(t, "the hash that files hold takes little-endian words, the last padded with zeros");
    for (size_t size = 0; size < 26; size++) {
        uint64_t words[4] = {0}, hash = hash_mix(0, size);
        for (size_t i = 0; i < size; i++) words[i / 8] |= (uint64_t)bytes[i] << 8 * (i % 8);
        for (size_t i = 0; i <= size / 8; i++) hash = hash_mix(hash, words[i]);
        EXPECT(t, hash_bytes(bytes, size) == hash);
    }
}

static void test_files_together(Test *t) {
    test_case(t, "if one of several files cannot be written, none is replaced or removed");
    const Bytes old = bytes_of_text("old"), new = bytes_of_text("new"), none = {0};
    const char *folder = test_folder(t), *kept = test_write(t, folder, "a.bsp", old),
               *outdated = test_write(t, folder, "a.lux", old);
    const FileOutput files[] = {file_output(kept, &new), file_output(outdated, &none),
                                file_output(path_join(t->arena, folder, "absent/a.lit"), &new)};
    EXPECT(t, !file_write_together(t->pool, files, 3, t->diag));
    EXPECT_MESSAGE(t, "unwritable-file", "a.lit: error:");
    EXPECT_TEXT(t, test_run(t, folder, "ls; cat *").output, "a.bsp\na.lux\noldold");

    test_case(t, "of several files, the empty ones are removed");
    EXPECT(t, file_write_together(t->pool, files, 2, t->diag));
    EXPECT_TEXT(t, test_run(t, folder, "ls; cat *").output, "a.bsp\nnew");
}

void test_base(Test *t) {
    test_numbers(t);
    test_decoding(t);
    test_exact_math(t);
    test_containers(t);
    test_pool(t);
    test_load(t);
    test_gathering(t);
    test_idle_pages(t);
    test_cancelling(t);
    test_files(t);
    test_shared_memory_work(t);
    test_files_together(t);
}
