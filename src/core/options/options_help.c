/* Option tables as -help text and as the manual's tables. */
#include "option_rows.h"

enum { HELP_COLUMN = 30, HELP_WIDTH = 100 };

const char *option_choices_text(Arena *arena, const Option *option, const char *separator) {
    const char *text = option->choices[0];
    for (const char *const *choice = option->choices + 1; *choice; choice++)
        text = text_format(arena, "%s%s%s", text, separator, *choice);
    return text;
}

static const char *placeholder(Arena *arena, const Option *option) {
    if (option->placeholder) return option->placeholder;
    switch (option->kind) {
    case OPTION_INT: return "N";
    case OPTION_NUMBER: return "X";
    case OPTION_VECTOR: return "X Y Z";
    case OPTION_TEXT:
    case OPTION_LIST: return "TEXT";
    case OPTION_CHOICE: return option_choices_text(arena, option, "/");
    case OPTION_IGNORED: return option->arguments ? "..." : "";
    default: return "";
    }
}

static const char *synopsis(Arena *arena, const Option *option) {
    TextArray names = text_split(arena, option->name, "|");
    const char *text = "", *value = placeholder(arena, option);
    for (int i = 0; i < names.count; i++)
        text = text_format(arena, "%s%s-%s", text, i ? ", " : "", names.items[i]);
    if (!*value) return text;
    return option->optional ? text_format(arena, "%s [%s]", text, value)
                            : text_format(arena, "%s %s", text, value);
}

static const char *description(Arena *arena, const Option *option) {
    const char *text =
        text_format(arena, "%s%s", option->kind == OPTION_IGNORED ? "no effect: " : "", option->help);
    for (GameFamily family = 0; family < FAMILY_COUNT; family++)
        if (option->families == FAMILY_BIT(family))
            return text_format(arena, "%s: %s", game_of_family(family)->title, text);
    return text;
}

static void write_wrapped(Writer *out, int column, const char *text) {
    TextArray words = text_split(out->arena, text, " ");
    for (int i = 0; i < words.count; i++) {
        int length = (int)strlen(words.items[i]);
        if (i ? column + length >= HELP_WIDTH : column >= HELP_COLUMN) {
            write_text(out, "\n");
            column = 0;
        }
        int blanks = max_int(HELP_COLUMN - column, 1);
        write_text(out, text_format(out->arena, "%*s%s", blanks, "", words.items[i]));
        column += blanks + length;
    }
    write_text(out, "\n");
}

void options_write_help(Writer *out, OptionSet set) {
    for (OptionRow row = {0}; option_next(set, &row);) {
        if (row.next_index == 1) write_text(out, text_format(out->arena, "\n%s:\n", row.group->title));
        const char *left = text_format(out->arena, "  %s", synopsis(out->arena, row.option));
        write_text(out, left);
        write_wrapped(out, (int)strlen(left), description(out->arena, row.option));
    }
}

void options_write_markdown(Writer *out, OptionSet set) {
    Arena *arena = out->arena;
    for (OptionRow row = {0}; option_next(set, &row);) {
        if (row.next_index == 1)
            write_text(out,
                       text_format(arena, "\n### %s\n\n| Flag | Meaning |\n|---|---|\n", row.group->title));
        write_text(out, text_format(arena, "| `%s` | %s |\n", synopsis(arena, row.option),
                                    description(arena, row.option)));
    }
}
