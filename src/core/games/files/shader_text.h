/* The words of a shader script. */
#pragma once
#include "shader.h"

typedef struct {
    const char *at;
    Source source;
} Script;

typedef struct ShaderText {
    const char *name;
    Script body; /* after the opening brace */
} ShaderText;

typedef struct {
    const char *start; /* null if there is none */
    size_t length;
} Word;

/* A brace is a word of its own. Unless it `crosses_lines`, there is none at the end of a line. */
Word script_word(Script *script, bool crosses_lines);
static inline bool word_is(Word word, char symbol) { return word.length == 1 && *word.start == symbol; }

/* Null if no script defines it. */
const ShaderText *shader_text_of(const Shaders *shaders, const char *name);
