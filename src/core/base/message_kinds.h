/* The kinds of notes, warnings and errors. Scripts match a kind's name, so it never changes. */
#pragma once
#include "mapcore/bytes.h"

typedef struct {
    const char *name;    /* as diag_error and the like are given it; null in a row that is a heading */
    const char *meaning; /* for the manual, in Markdown */
} MessageKind;

extern const MessageKind message_kinds[];
extern const int message_kind_count;

/* Null if there is none. */
const MessageKind *message_kind(const char *name);
/* The tables of docs/diagnostics.md. */
void message_kinds_write_markdown(Writer *out);
