#include "sketch.h"

/* What follows the first `count` words. */
static const char *after_words(const char *text, int count) {
    for (; count > 0; count--) {
        text += strcspn(text, " ");
        text += strspn(text, " ");
    }
    return text;
}

static const char *first_word(Test *t, const char *text) {
    return text_copy(t->arena, text, strcspn(text, " "));
}

static Vec3 point_in(const char *text) {
    Vec3 point = {{0}};
    text_scan_numbers(text, point.at, 3);
    return point;
}

static const char *brush_text(Test *t, const char *statement) {
    const char *rest = after_words(statement, 1);
    if (text_starts(statement, "block ")) return text_box(t, BOX(-32, -32, 96, 32, 32, 160), rest);
    if (text_starts(statement, "box "))
        return text_box(t, (Box){point_in(rest), point_in(after_words(rest, 3))}, after_words(rest, 6));
    EXPECT(t, text_starts(statement, "hull "));
    ARRAY(Vec3) points = {0};
    for (const char *at = after_words(rest, 1); *at; at = after_words(at, 3))
        ARRAY_PUSH(t->arena, &points, point_in(at));
    return text_hull(t, points.items, points.count, first_word(t, rest));
}

const char *sketch_text(Test *t, const char *sketch) {
    TextArray statements = text_split(t->arena, sketch, "|");
    bool bare = statements.count && text_equals(statements.items[0], "bare");
    int at = bare;
    const char *text = "", *head = "@worldspawn",
               *brushes = bare ? "" : text_room(t, BOX(-256, -256, 0, 256, 256, 256), "wall");
    if (at < statements.count && text_starts(statements.items[at], head)) head = statements.items[at++];
    for (; at <= statements.count; at++) {
        const char *statement = at < statements.count ? statements.items[at] : "@";
        if (*statement != '@') {
            brushes = JOIN(t, brushes, brush_text(t, statement));
            continue;
        }
        const char *start =
            *text || bare ? "" : text_entity(t, "info_player_start", "origin=-208 -208 160", NULL);
        text = JOIN(t, text, text_entity(t, first_word(t, head + 1), after_words(head, 1), brushes), start);
        head = statement;
        brushes = "";
    }
    return text;
}

typedef struct {
    Test *t;
    const Compiled *compiled;
    const Bsp *bsp;
    int model;
    const char *words; /* after the question's name */
} Question;

static const char *add_word(Test *t, const char *text, const char *word) {
    return JOIN(t, text, *text ? " " : "", word);
}

static const char *add_number(Test *t, const char *text, double number) {
    return add_word(t, text, text_format(t->arena, "%g", round(number * 100) / 100 + 0));
}

static Vec3 direction_of(const Question *q) {
    const char *word = after_words(q->words, 3);
    return vec3_axis(word[1] - 'x', word[0] == '-' ? -1 : 1);
}

static const char *ask_contents(const Question *q) {
    static const char *const names[] = {"?",     "empty", "solid", "water",      "slime", "lava",
                                        "sky",   "?",     "clip",  "east",       "north", "west",
                                        "south", "up",    "down",  "translucent"};
    const char *text = "";
    Contents found[MAX_HULLS] = {0};
    int count = q->compiled->csg.game->hull_count;
    for (int hull = 0; hull < count; hull++)
        found[hull] = bsp_contents_at(q->bsp, q->model, hull, point_in(q->words));
    while (count > 1 && found[count - 1] == found[count - 2]) count--;
    for (int hull = 0; hull < count; hull++) text = add_word(q->t, text, names[-found[hull]]);
    return text;
}

static const char *ask_reach(const Question *q) {
    const char *text = "";
    for (int hull = 0; hull < q->compiled->csg.game->hull_count; hull++)
        text = add_number(q->t, text,
                          distance_to_change(q->bsp, q->model, hull, point_in(q->words), direction_of(q)));
    return text;
}

static bool is_listed(const Bsp *bsp, const BspFace *face) {
    for (int i = 0; i < bsp->marksurfaces.count; i++)
        if (bsp->marksurfaces.items[i] == face - bsp->faces.items) return true;
    return false;
}

static const char *ask_face(const Question *q) {
    const BspFace *face;
    int count = count_faces_at(q->bsp, q->model, point_in(q->words), direction_of(q), &face);
    if (count != 1) return count ? text_format(q->t->arena, "%d faces", count) : "none";
    return JOIN(q->t, bsp_face_texture(q->bsp, face)->name,
                q->bsp->texinfos.items[face->texinfo].flags & TEXINFO_SPECIAL ? " unlit" : "",
                q->model || is_listed(q->bsp, face) ? "" : " unlisted");
}

static const char *ask_texel(const Question *q) {
    const BspFace *face;
    const char *text = "";
    if (!count_faces_at(q->bsp, q->model, point_in(q->words), direction_of(q), &face)) return "none";
    for (int axis = 0; axis < 2; axis++)
        text = add_number(
            q->t, text,
            bsp_texel_coordinate(&q->bsp->texinfos.items[face->texinfo], axis, point_in(q->words)));
    return text;
}

static const char *ask_bounds(const Question *q) {
    const char *text = "";
    Box box = q->bsp->models.items[q->model].box;
    for (int i = 0; i < 6; i++) text = add_number(q->t, text, (i < 3 ? box.min : box.max).at[i % 3]);
    return text;
}

int count_of(const Compiled *compiled, int model, const char *what) {
    const Bsp *bsp = &compiled->bsp;
    const struct {
        const char *name;
        int count;
    } counts[] = {
        {"faces", bsp->models.items[model].face_count},
        {"leaves", bsp->models.items[model].leaf_count},
        {"models", bsp->models.count},
        {"clusters", compiled->portals.cluster_count},
        {"portal_files", compiled->has_portals && compiled->portals.portals.count},
        {"portals", compiled->portals.portals.count},
        {"textures", bsp->textures.count},
        {"texinfos", bsp->texinfos.count},
        {"clipnodes", bsp->clipnodes.count},
        {"edges", bsp->edges.count},
        {"corners", bsp->surfedges.count},
    };
    for (size_t i = 0; i < COUNT_OF(counts); i++)
        if (text_equals(counts[i].name, what)) return counts[i].count;
    return -1;
}

static const char *ask_count(const Question *q) {
    return add_number(q->t, "", count_of(q->compiled, q->model, q->words));
}

static const char *ask_texture(const Question *q) {
    for (int i = 0; i < q->bsp->textures.count; i++) {
        const Texture *texture = &q->bsp->textures.items[i];
        if (text_equals(texture->name, q->words))
            return text_format(q->t->arena, "%d %s", texture->width, texture->mips[0] ? "inside" : "outside");
    }
    return "none";
}

static const char *ask_classes(const Question *q) {
    const char *text = "";
    for (int i = 0; i < q->bsp->entities.count; i++)
        text = add_word(q->t, text, entity_class(&q->bsp->entities.items[i]));
    return text;
}

static const char *ask_key(const Question *q) {
    const Entities *entities = &q->bsp->entities;
    const char *which = first_word(q->t, q->words), *key = after_words(q->words, 1);
    double index;
    const Entity *entity = text_is_number(which, &index) && index < entities->count
                               ? &entities->items[(int)index]
                               : entities_find(entities, "classname", which);
    if (!entity) return "no such entity";
    return entity_has(entity, key) ? entity_text(entity, key) : "none";
}

static const char *answer(Test *t, const Compiled *compiled, const char *text) {
    static const struct {
        const char *name;
        const char *(*ask)(const Question *);
    } questions[] = {{"contents", ask_contents}, {"reach", ask_reach},   {"face", ask_face},
                     {"texel", ask_texel},       {"bounds", ask_bounds}, {"count", ask_count},
                     {"classes", ask_classes},   {"key", ask_key},       {"texture", ask_texture}};
    Question question = {t, compiled, &compiled->bsp, *text == '*' ? text[1] - '0' : 0};
    text = after_words(text, *text == '*');
    question.words = after_words(text, 1);
    if (!compiled->has_bsp || question.model >= compiled->bsp.models.count) return "no such model";
    for (size_t i = 0; i < COUNT_OF(questions); i++)
        if (text_equals(questions[i].name, first_word(t, text))) return questions[i].ask(&question);
    return "no such question";
}

static const char *result_of(const Compiled *compiled) {
    if (compiled->leak_path.count) return "leaks";
    if (!compiled->succeeded) return "fails";
    return compiled->has_portals ? "sealed" : "unfilled";
}

void expect_claims(Test *t, const Compiled *compiled, const char *claims) {
    const char *result = "sealed";
    TextArray list = text_split(t->arena, claims, ";");
    for (int i = 0; i < list.count; i++) {
        TextArray sides = text_split(t->arena, list.items[i], "=");
        if (!EXPECT_EQ(t, sides.count, 2)) continue;
        const char *question = sides.items[0], *expected = sides.items[1];
        if (text_equals(question, "result")) {
            result = expected;
        } else if (text_starts(question, "says ")) {
            EXPECT_MESSAGE(t, after_words(question, 1), expected);
        } else {
            const char *actual = answer(t, compiled, question);
            test_check(t, text_equals(actual, expected), __FILE__, __LINE__, "%s is \"%s\", not \"%s\"",
                       question, actual, expected);
        }
    }
    EXPECT_TEXT(t, result_of(compiled), result);
    for (int i = 0; i < t->diag->messages.count; i++) {
        const Message *message = &t->diag->messages.items[i];
        if (message->severity >= SEVERITY_NOTE && !text_equals(message->name, "missing-texture"))
            test_check(t, strstr(claims, JOIN(t, "says ", message->name)), __FILE__, __LINE__,
                       "unexpected: %s", message->text);
    }
}

void sketches_run(Test *t, GameId game, const SketchCase *cases, size_t count) {
    for (const SketchCase *row = cases; row < cases + count; row++) {
        if (!test_case(t, "%s: %s", game_of(game)->title, row->name)) continue;
        Compiled compiled =
            compile_text(t, game, sketch_text(t, row->sketch), row->csg_flags, row->bsp_flags);
        expect_claims(t, &compiled, row->claims);
    }
}
