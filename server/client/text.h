/* text.h: writing names that a program chose to a terminal, which must not interpret any control
 * sequences in them.
 *
 * Control characters and bytes that are not UTF-8 appear as escapes such as \x1b. These need the
 * locale that text_use_utf8 sets. */
#ifndef SERVER_CLIENT_TEXT_H
#define SERVER_CLIENT_TEXT_H

#include <stdio.h>

void text_use_utf8(void);

/* Returns how many columns of a terminal the text takes. With out NULL, only measures. */
int text_write(FILE *out, const char *text);
int text_write_part(FILE *out, const char *text, size_t length);

/* Keeps the text's lines, and the tabs that begin them. Each after the first is indented so far. */
void text_write_lines(FILE *out, const char *text, int indent);

#endif
