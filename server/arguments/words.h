/* words.h: growing lists of strings, and the two ways in which java splits text into arguments.
 *
 * A zeroed list is empty. A list owns copies of its strings. Running out of memory sets a flag
 * that stays set, so a caller may add many words and check once. */
#ifndef SERVER_ARGUMENTS_WORDS_H
#define SERVER_ARGUMENTS_WORDS_H

#include "vm/atoll.h"

#include <stdio.h>

typedef struct {
    char **items;
    size_t count;
    size_t capacity;
    bool out_of_memory;
} Words;

void words_add(Words *words, const char *text);
void words_add_part(Words *words, const char *text, size_t size);

/* Adds every part of text between separators, empty ones too. */
void words_add_split(Words *words, const char *text, char separator);

/* Adds the arguments in an @argfile, with java's rules for quotes, escapes and comments. */
void words_add_argfile(Words *words, FILE *file);

/* Adds the arguments in a variable such as JDK_JAVA_OPTIONS, where quotes group and nothing
 * escapes. Fails on an unmatched quote. */
bool words_add_quoted(Words *words, const char *text);

/* Leaves the list empty and usable. */
void words_free(Words *words);

static inline AtollStrings words_view(const Words *words)
{
    return (AtollStrings){(const char *const *)words->items, words->count};
}

#endif
