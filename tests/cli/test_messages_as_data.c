/* Messages keep their parts wherever they go, and each name is a row of message_kinds. */
#include "core/base/message_kinds.h"
#include "core/cache/cache.h"
#include "mapcore/file.h"
#include "support/runs/shell.h"

/* The argument of that number in the call whose arguments start at `at`, without the blanks before it. */
static const char *argument_of(const char *at, int number) {
    for (int depth = 0; *at && number; at++) {
        if (*at == '"' && strchr(at + 1, '"')) at = strchr(at + 1, '"');
        depth += (*at == '(' || *at == '{') - (*at == ')' || *at == '}');
        number -= *at == ',' && !depth;
    }
    return at + strspn(at, " \n");
}

/* Returns how many it checked. */
static int expect_known_names(Test *t, const char *code, const char *opening, int number) {
    int count = 0;
    for (const char *at = code; (at = strstr(at, opening)); at++) {
        const char *name = argument_of(at + strlen(opening), number);
        if (*name++ != '"') continue;
        name = text_copy(t->arena, name, strcspn(name, "\""));
        test_check(t, message_kind(name), __FILE__, __LINE__,
                   "\"%s\" needs a row in src/core/base/message_kinds.c", name);
        count++;
    }
    return count;
}

/* A name that a table or a helper passes on is not seen here; the harness checks those that a case reports.
 */
static void test_kinds(Test *t) {
    test_case(t, "each name in the source has a row, and each row is used");
    const char *code =
        test_run(t, ".", "find src -name '*.[ch]' ! -name 'message_kinds.*' -exec cat {} +").output;
    EXPECT(t,
           expect_known_names(t, code, "diag_note(", 2) && expect_known_names(t, code, "diag_warning(", 2) &&
               expect_known_names(t, code, "diag_error(", 2) && expect_known_names(t, code, "diag_fail(", 3));
    for (const MessageKind *kind = message_kinds; kind < message_kinds + message_kind_count; kind++)
        test_check(t,
                   !kind->name || (message_kind(kind->name) == kind &&
                                   (strstr(code, text_format(t->arena, "\"%s\"", kind->name)) ||
                                    strstr(code, text_format(t->arena, "[%s]", kind->name)))),
                   __FILE__, __LINE__, "the row of %s is a repeat, or is not used",
                   kind->name ? kind->name : "");
}

static void test_storing(Test *t) {
    static const struct {
        Source source;
        const char *opening;
    } rows[] = {{{0}, "warning: "},
                {{"C:\\a: error: b.map"}, "C:\\a: error: b.map: warning: "},
                {{"a:1", 12, 1}, "a:1:12: warning: entity 0: "},
                {{"a.map", 7, 4, 9}, "a.map:7: warning: entity 3, brush 8: "}};
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        test_case(t, "a message that opens with %s is stored with its parts", rows[i].opening);
        const char *body = "entity 5: warning: [x]";
        diag_warning(diag_at(t->diag, vec3(1, -2, 0.5)), rows[i].source, "leak", "%s", body);
        diag_info(t->diag, "this has no place");
        Writer out = {.arena = t->arena};
        for (int k = 0; k < 2; k++) write_message(&out, &t->diag->messages.items[k]);
        Reader in = {bytes_of(&out.bytes)};
        const Message read = read_message(t->arena, &in), next = read_message(t->arena, &in);
        EXPECT_TEXT(t, read.text, text_format(t->arena, "%s%s [leak]", rows[i].opening, body));
        EXPECT_TEXT(t, read.body, body);
        EXPECT(t, read.has_place && vec3_near(read.place, vec3(1, -2, 0.5), 1e-9));
        EXPECT(t, !next.has_place && !next.name && !in.overrun && in.at == in.bytes.size);
    }
}

static void test_reports(Test *t) {
    static const ShellCase cases[] = {
        {"JSON has the place", "mapcsg m && mapbsp -json m | tr -d ' \n'", FAILURE_NONE,
         "\"place\":[8,16,-4]"},
        {"so has mapcompile's, also when it repeats the last run",
         "mapcompile m >log && mapcompile -json m 2>log | tr -d ' \n'", FAILURE_NONE, "\"place\":[8,16,-4]"},
        {"a file's name that looks like a message stays a name",
         "echo '{ (' >'a: error: b.map' && mapcsg -json 'a: error: b.map' | tr -d ' \n'", FAILURE_NONE,
         "\"file\":\"a:error:b.map\",\"line\":1"},
    };
    test_case(t, "a map has a light in its floor");
    const char *folder = shell_folder(t);
    shell_write_map(t, folder, "m.map", "wad=quake.wad", "@light origin=8 16 -4");
    EXPECT(t, file_exists(path_join(t->arena, folder, "m.map")));
    RUN_SHELL_CASES(t, folder, cases);
}

void test_messages_as_data(Test *t) {
    test_kinds(t);
    test_storing(t);
    test_reports(t);
}
