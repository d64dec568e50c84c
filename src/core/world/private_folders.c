/* Editors and mappers write whole paths into keys. Every player could read them in the .bsp, with the
 * mapper's name among the folders, and no engine can use them. So each is cut to the name that the game knows
 * the file by. */
#include "private_folders.h"
#include "core/base/each.h"
#include "core/options/option_rows.h"
#include "mapcore/file.h"

/* Keys that name a file for a compiler. Their folders are the mapper's even where the path is relative. */
#define COMPILERS_KEYS "wad|_wad|wadcfgfile|hullfile|nullfile|_external_map"
#define GAME_FOLDERS "env|gfx|maps|models|music|progs|scripts|sound|sounds|sprites|textures|video"

static bool is_slash(char c) { return c == '/' || c == '\\'; }

static bool starts_with_game_folder(Arena *arena, const char *path) {
    size_t length = strcspn(path, "/\\");
    return path[length] && option_is_named(GAME_FOLDERS, text_copy(arena, path, length));
}

/* Text for players may start with a slash too, so without a drive it takes two folders and a file's ending.
 */
static bool is_whole_path(Arena *arena, const char *text) {
    if (path_is_absolute(text) && !is_slash(*text)) return is_slash(text[2]);
    const char *name = path_name(text), *dot = strrchr(name, '.'), *first = text + strspn(text, "~./\\");
    if (first == text || !is_slash(first[-1]) || starts_with_game_folder(arena, first) ||
        text_starts(text, "./"))
        return false;
    return name > first && dot && dot[1] && strlen(dot) <= strlen(".shader") && !strchr(dot, ' ');
}

/* From the innermost of the game's folders: the mapper may have a maps or models of their own above the game.
 */
static const char *name_in_game(Arena *arena, const Game *game, const char *path) {
    const char *name = NULL;
    for (const char *at = path; *at; at++)
        if (at > path && is_slash(at[-1]) && starts_with_game_folder(arena, at) &&
            !(name && text_starts_nocase(at, "env") && text_starts_nocase(name, "gfx")))
            name = at;
    if (!name || text_starts_nocase(name, "maps")) return path_name(path);
    char *tidy = text_format(arena, "%s", name);
    for (char *slash = tidy; (slash = strchr(slash, '\\'));) *slash = '/';
    /* Games without shaders put "sound/" before a sound's name themselves. */
    return !game->names_sounds_from_root && text_starts_nocase(tidy, "sound/") ? tidy + strlen("sound/")
                                                                               : tidy;
}

static const char *public_value(Arena *arena, const Game *game, KeyValue pair) {
    if (!strpbrk(pair.value, "/\\")) return pair.value;
    bool is_for_compiler = option_is_named(COMPILERS_KEYS, pair.key);
    Writer out = {.arena = arena};
    for (const char *at = pair.value; *at;) {
        const char *path = text_copy(arena, at, strcspn(at, ";"));
        at += strlen(path);
        if (is_for_compiler)
            path = path_name(path);
        else if (is_whole_path(arena, path))
            path = name_in_game(arena, game, path);
        write_text(&out, path);
        if (*at) write_8(&out, *at++);
    }
    return writer_text(&out);
}

void entities_drop_private_folders(Arena *arena, const Game *game, const Entities *entities) {
    FOR_EACH (const Entity, entity, *entities)
        FOR_EACH (KeyValue, pair, entity->pairs) pair->value = public_value(arena, game, *pair);
}

static bool starts_whole_path(const char *text) {
    return path_is_absolute(text) ? is_slash(*text) || is_slash(text[2])
                                  : is_slash(text[strspn(text, "~.")]) && *text;
}

/* How much to leave out at the start of a word. A folder's name may hold blanks, so a path that the run did
 * not use is taken to go on to the last slash of its clause. */
static size_t folder_length(Arena *arena, const char *text, const FileUses *uses) {
    size_t length = 0;
    FOR_EACH (const FileUse, use, *uses) {
        size_t folder = (size_t)(path_name(use->path) - use->path);
        if (folder > length && !strncmp(text, use->path, folder)) length = folder;
    }
    if (length || !starts_whole_path(text)) return length;
    const char *clause = text_copy(arena, text, strcspn(text, ";\""));
    return (size_t)(path_name(clause) - clause);
}

Message message_without_folders(Arena *arena, Message message, const FileUses *uses) {
    Writer body = {.arena = arena};
    for (const char *at = message.body; *at; at++) {
        if (at == message.body || strchr(" \"(;", at[-1]))
            at += strpbrk(at, "/\\") ? folder_length(arena, at, uses) : 0;
        if (!*at) break;
        write_8(&body, *at);
    }
    message.body = writer_text(&body);
    if (message.source.file) message.source.file = path_name(message.source.file);
    return message_compose(arena, message);
}
