/* Messages for the mapper. A diagnostic reads
 *     dock.map:412: error: entity 3, brush 7: what is wrong; what to do [stable-name]
 * A Diag belongs to one thread at a time; tasks use their worker's (pool.h). */
#pragma once
#include "mapcore/text.h"

/* Why a run failed. These are the tools' exit codes. */
typedef enum {
    FAILURE_NONE = 0,
    FAILURE_INPUT = 1,
    FAILURE_USAGE = 2,
    FAILURE_LEAK = 3,
    FAILURE_LIMIT = 4,
    FAILURE_SYSTEM = 5, /* a file could not be written, or memory ran out */
} Failure;

typedef enum { SEVERITY_DETAIL, SEVERITY_INFO, SEVERITY_NOTE, SEVERITY_WARNING, SEVERITY_ERROR } Severity;

/* Zero leaves a part out. Editors count entities and brushes from 0, so those are stored plus one. */
typedef struct {
    const char *file;
    int line, entity_plus_one, brush_plus_one;
} Source;

#define NO_SOURCE ((Source){0})
static inline Source source_file(const char *file) { return (Source){.file = file}; }
static inline Source source_line(const char *file, int line) { return (Source){.file = file, .line = line}; }

typedef struct {
    Severity severity;
    Failure failure;
    const char *name; /* null for plain information */
    const char *text; /* the whole line, without its end */
} Message;

typedef void DiagSink(void *owner, const Message *message);
typedef void DiagProgress(void *owner, const char *label, int done, int total);

typedef struct {
    Arena *arena;           /* holds the messages, so it must not be rewound */
    DiagSink *sink;         /* optional: sees each message as it comes */
    DiagProgress *progress; /* optional */
    void *owner;
    ARRAY(Message) messages;
    int warning_count, error_count;
    Failure failure; /* that of the first error */
} Diag;

/* One that only collects, in a child of `arena`. */
Diag *diag_create(Arena *arena);
void diag_add(Diag *diag, Message message);

/* Shown under -verbose only. */
void diag_detail(Diag *diag, const char *format, ...) PRINTF_LIKE(2, 3);
void diag_info(Diag *diag, const char *format, ...) PRINTF_LIKE(2, 3);
/* `name` is a string literal such as "missing-texture". */
void diag_note(Diag *diag, Source source, const char *name, const char *format, ...) PRINTF_LIKE(4, 5);
void diag_warning(Diag *diag, Source source, const char *name, const char *format, ...) PRINTF_LIKE(4, 5);
void diag_report_failure(Diag *diag, Failure failure, Source source, const char *name, const char *format,
                         ...) PRINTF_LIKE(5, 6);

/* Errors, of any kind and of bad input: `return diag_error(diag, source, name, format, ...);` gives false. */
#define diag_fail(...) (diag_report_failure(__VA_ARGS__), diag_false())
#define diag_error(diag, ...) diag_fail(diag, FAILURE_INPUT, __VA_ARGS__)
static inline bool diag_false(void) { return false; }

/* The first message with this name, or null. */
const Message *diag_find(const Diag *diag, const char *name);
