/* Entities as text. It is read as engines read it: words need no quotes, and comments count for nothing.
 * To write changes into text that was read, that text is walked again, and only what differs is replaced. */
#include "mapcore/entity.h"

/* Engines compare signed bytes, so a byte-order mark is blank too. */
static bool is_blank(char c) { return c && (signed char)c <= ' '; }

static const char *skip_blanks(const char *text) {
    for (;;) {
        while (is_blank(*text)) text++;
        if (text[0] != '/' || (text[1] != '/' && text[1] != '*')) return text;
        const char *end = strstr(text + 2, text[1] == '/' ? "\n" : "*/");
        text = end ? end + (text[1] == '/' ? 1 : 2) : text + strlen(text);
    }
}

/* Some compilers leave an editor's \" in a value. It ends the value only if just whole pairs follow on its
 * line. */
static bool is_escaped(const char *quote) {
    if (quote[-1] != '\\') return false;
    int count = 0;
    for (const char *at = quote + 1; *at && *at != '\n' && count < 64; at++) count += *at == '"';
    return count % 4 || (count && !strchr("\"}", quote[1 + strspn(quote + 1, " \t")]));
}

typedef struct {
    const char *start; /* null if there is none */
    size_t length;
    bool is_quoted;
} Word;

static Word take_word(const char **text, bool is_value) {
    bool is_quoted = **text == '"';
    const char *start = *text + is_quoted, *end = is_quoted ? strchr(start, '"') : start;
    while (is_quoted && is_value && end && is_escaped(end)) end = strchr(end + 1, '"');
    while (!is_quoted && !is_blank(*end) && !strchr("{}\"", *end)) end++;
    if (!end || end == *text) return (Word){0};
    *text = skip_blanks(end + is_quoted);
    return (Word){start, (size_t)(end - start), is_quoted};
}

static bool take_pair(const char **text, Word *key, Word *value) {
    *key = take_word(text, false);
    *value = key->start ? take_word(text, true) : *key;
    return value->start;
}

bool entities_parse(Arena *arena, const char *text, const char *file, Entities *entities, Diag *diag) {
    *entities = (Entities){0};
    for (text = skip_blanks(text); *text; text = skip_blanks(text + 1)) {
        Entity entity = {.source = {.file = file, .entity_plus_one = entities->count + 1}};
        bool whole = *text == '{';
        Word key, value;
        for (text = skip_blanks(text + 1); whole && *text != '}' && (whole = take_pair(&text, &key, &value));)
            ARRAY_PUSH(arena, &entity.pairs,
                       (KeyValue){text_copy(arena, key.start, key.length),
                                  text_copy(arena, value.start, value.length)});
        if (!whole)
            return diag_error(diag, entity.source, "damaged-bsp",
                              "the entity text is damaged here; compile the map again");
        ARRAY_PUSH(arena, entities, entity);
    }
    return true;
}

static void write_quoted(Writer *out, const char *text) {
    write_8(out, '"');
    write_text(out, text);
    write_8(out, '"');
}

static void write_pairs(Writer *out, const Entity *entity, int first) {
    for (int i = first; i < entity->pairs.count; i++) {
        write_quoted(out, entity->pairs.items[i].key);
        write_8(out, ' ');
        write_quoted(out, entity->pairs.items[i].value);
        write_8(out, '\n');
    }
}

const char *entities_text(Arena *arena, const Entities *entities) {
    Writer out = {.arena = arena};
    for (int i = 0; i < entities->count; i++) {
        write_text(&out, "{\n");
        write_pairs(&out, &entities->items[i], 0);
        write_text(&out, "}\n");
    }
    return writer_text(&out);
}

typedef struct {
    Writer out;
    const char *copied; /* the old text is written up to here */
} Revision;

static void copy_up_to(Revision *revision, const char *end) {
    write_bytes(&revision->out, (Bytes){(const uint8_t *)revision->copied, (size_t)(end - revision->copied)});
    revision->copied = end;
}

static bool word_is(Word word, const char *text) {
    return !strncmp(text, word.start, word.length) && !text[word.length];
}

/* `text` goes from the entity's first key to its closing brace. False if it has lost a key. */
static bool revise_entity(Revision *revision, const char **text, const Entity *entity) {
    int count = 0;
    for (Word key, value; take_pair(text, &key, &value); count++) {
        if (count == entity->pairs.count || !word_is(key, entity->pairs.items[count].key)) return false;
        if (word_is(value, entity->pairs.items[count].value)) continue;
        copy_up_to(revision, value.start - value.is_quoted);
        write_quoted(&revision->out, entity->pairs.items[count].value);
        revision->copied = value.start + value.length + value.is_quoted;
    }
    copy_up_to(revision, *text);
    write_pairs(&revision->out, entity, count);
    return **text == '}';
}

Bytes entities_lump(Arena *arena, const Entities *entities, Bytes stored) {
    const char *old = text_copy(arena, (const char *)stored.data, stored.size), *text = skip_blanks(old);
    Revision revision = {{.arena = arena}, old};
    ARRAY_RESERVE(arena, &revision.out.bytes, stored.size);
    int count = 0;
    for (; count < entities->count && *text == '{'; count++, text = skip_blanks(text + 1)) {
        text = skip_blanks(text + 1);
        if (!revise_entity(&revision, &text, &entities->items[count])) break;
    }
    if (count && count == entities->count && !*text) {
        size_t copied = (size_t)(revision.copied - old);
        write_bytes(&revision.out, (Bytes){stored.data + copied, stored.size - copied});
        return bytes_of(&revision.out.bytes);
    }
    text = entities_text(arena, entities);
    return (Bytes){(const uint8_t *)text, strlen(text) + 1};
}
