/* Reads the .rad files that say which textures glow. Mappers hand these round and edit them by hand, so a
 * bad line costs a warning and not the compile. What the numbers mean is left to the light model. */
#include "rad_file.h"
#include "core/base/numbers.h"
#include "mapcore/file.h"

static bool is_light_value(const char *text) {
    Numbers numbers = numbers_read(text, true);
    return numbers.spelling <= SPELLING_WEB_COLOUR &&
           (numbers.count == 1 || numbers.count == 3 || numbers.count == 4);
}

bool rad_file_read(Arena *arena, const char *path, RadLines *lines, Diag *diag) {
    char *next = file_read_text(arena, path, diag);
    if (!next) return false;
    for (int number = 1; *next; number++) {
        char *line = next + strspn(next, " \t"), *end = next + strcspn(next, "\n");
        next = end + (*end != 0);
        *end = 0;
        char *comment = strstr(line, "//");
        if (comment) *comment = 0;
        if (!*line) continue;
        size_t length = strcspn(line, " \t");
        if (is_light_value(line + length))
            ARRAY_PUSH(arena, lines,
                       (RadLine){text_copy(arena, line, length), line + length, source_line(path, number)});
        else
            diag_warning(
                diag, source_line(path, number), "bad-texture-light",
                "this line is skipped; write a texture's name, then red, green, blue and brightness, "
                "with spaces between them and a point for decimals");
    }
    diag_detail(diag, "read texture lights from %s", path);
    return true;
}
