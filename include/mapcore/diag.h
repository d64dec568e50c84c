/* Messages for the mapper. A diagnostic reads
 *     dock.map:412: error: entity 3, brush 7: what is wrong; what to do [stable-name]
 * and keeps those parts, so that a log, a report and a cache only have to format or store them. A Diag
 * belongs to one thread at a time; tasks use their worker's (pool.h). */
#pragma once
#include "mapcore/text.h"
#include "mapcore/vector.h"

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
    const char *name; /* of its kind, such as "leak"; null for plain information */
    Source source;
    bool has_place;
    Vec3 place;          /* in the world: where the mapper should look */
    const char *body;    /* what is wrong; what to do */
    bool is_about_cache; /* so it is not true of a later run that repeats this one's messages */
    const char *text;    /* the whole line, without its end, as message_compose makes it of the parts */
} Message;

/* "warning", and so on. */
const char *severity_name(Severity severity);
/* A copy in `arena`, with its `text`. The name is not copied. */
Message message_compose(Arena *arena, Message parts);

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
    bool has_place;  /* for the next message: see diag_at */
    Vec3 place;
} Diag;

/* One that only collects, in a child of `arena`. */
Diag *diag_create(Arena *arena);
/* Keeps a copy, as message_compose makes it. */
void diag_add(Diag *diag, Message parts);
/* Gives the next message a place, and returns `diag`: `diag_warning(diag_at(diag, origin), source, ...)`. */
Diag *diag_at(Diag *diag, Vec3 place);

/* Shown under -verbose only. */
void diag_detail(Diag *diag, const char *format, ...) PRINTF_LIKE(2, 3);
void diag_info(Diag *diag, const char *format, ...) PRINTF_LIKE(2, 3);
/* `name` is a string literal such as "missing-texture". Those of the tools are the rows of
 * src/core/base/message_kinds.c. */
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
