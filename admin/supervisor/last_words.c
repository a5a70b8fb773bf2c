#include "admin/supervisor/last_words.h"

#include "base/text.h"

#include <ctype.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { LINE_BYTES = 320 };

/* Where the stream is in ECMA-48's sequences. A string is a title or a link, say. */
typedef enum { IN_TEXT, AFTER_ESCAPE, IN_ESCAPE, IN_CONTROL_SEQUENCE, IN_STRING } EscapePlace;

struct LastWords {
    EscapePlace place;
    char line[LINE_BYTES]; /* The one being written. */
    size_t length;
    char best[2 * LINE_BYTES];
    size_t headline_length; /* Of the first line of best, if that is an uncaught exception. */
    bool is_of_main;
    bool takes_cause; /* No other trace has begun since that exception. */
};

/* The VM's own remarks about options say nothing of the program. */
static bool is_telling(const char *line)
{
    return *line && !isspace((unsigned char)*line) && !starts_with(line, "Picked up ") &&
           !starts_with(line, "NOTE: Picked up ");
}

static void end_line(LastWords *words)
{
    const char *line = words->line;
    words->line[words->length] = '\0';
    words->length = 0;
    if (!is_telling(line))
        return;
    bool is_uncaught = starts_with(line, "Exception in thread \"");
    bool is_of_main = starts_with(line, "Exception in thread \"main\" ");
    if (words->takes_cause && starts_with(line, "Caused by: ")) {
        size_t start = words->headline_length;
        snprintf(words->best + start, sizeof words->best - start, "\n%s", line);
    } else if (is_of_main || !words->is_of_main) {
        words->headline_length = (size_t)snprintf(words->best, sizeof words->best, "%s", line);
        words->is_of_main = is_of_main;
        words->takes_cause = is_uncaught;
    } else if (is_uncaught) {
        words->takes_cause = false;
    }
}

static EscapePlace place_after(EscapePlace place, unsigned char byte)
{
    if (byte == '\033')
        return AFTER_ESCAPE;
    if (place == AFTER_ESCAPE && byte == '[')
        return IN_CONTROL_SEQUENCE;
    if (place == AFTER_ESCAPE && byte && strchr("]PX^_", byte))
        return IN_STRING;
    if (place == AFTER_ESCAPE || place == IN_ESCAPE)
        return byte < '0' ? IN_ESCAPE : IN_TEXT;
    if (place == IN_CONTROL_SEQUENCE)
        return byte < '@' ? place : IN_TEXT;
    return byte == '\a' ? IN_TEXT : place;
}

static void hear_byte(LastWords *words, unsigned char byte)
{
    bool is_text = words->place == IN_TEXT && (byte == '\t' || !iscntrl(byte));
    words->place = place_after(words->place, byte);
    if (byte == '\n' || byte == '\r') {
        words->place = IN_TEXT;
        end_line(words);
    } else if (is_text && words->length < LINE_BYTES - 1) {
        words->line[words->length++] = (char)byte;
    }
}

void last_words_hear(LastWords **words, const char *data, size_t size)
{
    if (!*words && !(*words = calloc(1, sizeof **words)))
        return;
    for (size_t i = 0; i < size; i++)
        hear_byte(*words, (unsigned char)data[i]);
}

const char *last_words_close(LastWords *words)
{
    if (!words)
        return "";
    end_line(words);
    return words->best;
}
