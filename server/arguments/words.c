#include "server/arguments/words.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

void words_add_part(Words *words, const char *text, size_t size)
{
    if (words->count == words->capacity) {
        size_t capacity = words->capacity ? words->capacity * 2 : 8;
        char **items = reallocarray(words->items, capacity, sizeof *items);
        if (!items) {
            words->out_of_memory = true;
            return;
        }
        words->items = items;
        words->capacity = capacity;
    }
    char *copy = strndup(text, size);
    if (copy)
        words->items[words->count++] = copy;
    else
        words->out_of_memory = true;
}

void words_add(Words *words, const char *text)
{
    words_add_part(words, text, strlen(text));
}

void words_add_split(Words *words, const char *text, char separator)
{
    for (;;) {
        const char *end = strchrnul(text, separator);
        words_add_part(words, text, (size_t)(end - text));
        if (!*end)
            return;
        text = end + 1;
    }
}

void words_free(Words *words)
{
    for (size_t i = 0; i < words->count; i++)
        free(words->items[i]);
    free(words->items);
    *words = (Words){0};
}

/* The argument being read. It exists, perhaps empty, once a character or a quote has begun it. */
typedef struct {
    Words *words;
    FILE *stream;
    char *text;
    size_t size;
} Word;

static void word_begin(Word *word)
{
    if (!word->stream)
        word->stream = open_memstream(&word->text, &word->size);
    if (!word->stream)
        word->words->out_of_memory = true;
}

static void word_put(Word *word, int c)
{
    word_begin(word);
    if (word->stream)
        putc(c, word->stream);
}

static void word_end(Word *word, bool keep)
{
    if (!word->stream)
        return;
    if (fclose(word->stream) != 0)
        word->words->out_of_memory = true;
    else if (keep)
        words_add_part(word->words, word->text, word->size);
    free(word->text);
    *word = (Word){.words = word->words};
}

static bool is_line_end(int c)
{
    return c == '\n' || c == '\r' || c == EOF;
}

/* Reads what follows a backslash inside quotes. At a line's end it joins the next line. */
static void read_escape(Word *word, FILE *file)
{
    static const char letters[] = "nrtf";
    static const char meanings[] = "\n\r\t\f";
    int c = getc(file);
    if (is_line_end(c)) {
        while (isspace(c))
            c = getc(file);
        ungetc(c, file);
        return;
    }
    const char *letter = memchr(letters, c, sizeof letters - 1);
    word_put(word, letter ? meanings[letter - letters] : c);
}

void words_add_argfile(Words *words, FILE *file)
{
    Word word = {.words = words};
    int quote = 0;
    for (int c; (c = getc(file)) != EOF;) {
        if (is_line_end(c) || (!quote && isspace(c))) {
            word_end(&word, true);
            quote = 0;
        } else if (!quote && c == '#') {
            /* As in java, a # in the middle of a word drops that word too. */
            word_end(&word, false);
            while (!is_line_end(c))
                c = getc(file);
        } else if (quote && c == '\\') {
            read_escape(&word, file);
        } else if (quote ? c == quote : c == '"' || c == '\'') {
            word_begin(&word);
            quote = quote ? 0 : c;
        } else {
            word_put(&word, c);
        }
    }
    word_end(&word, true);
}

bool words_add_quoted(Words *words, const char *text)
{
    Word word = {.words = words};
    int quote = 0;
    for (; *text; text++) {
        int c = (unsigned char)*text;
        if (!quote && isspace(c)) {
            word_end(&word, true);
        } else if (quote ? c == quote : c == '"' || c == '\'') {
            word_begin(&word);
            quote = quote ? 0 : c;
        } else {
            word_put(&word, c);
        }
    }
    word_end(&word, true);
    return !quote;
}
