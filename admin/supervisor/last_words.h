/* last_words.h: the line of a program's standard error that best says why it has ended.
 *
 * That is the exception that ended its main thread, with its root cause. If there is none, it is
 * the last line that is not indented, which passes over the frames of a stack trace.
 * Colours and a terminal's other controls are left out. */
#ifndef ADMIN_SUPERVISOR_LAST_WORDS_H
#define ADMIN_SUPERVISOR_LAST_WORDS_H

#include <stddef.h>

typedef struct LastWords LastWords;

/* Takes standard error in pieces of any size. *words is NULL at first, and is for the caller to
 * free. It stays NULL if memory runs out. */
void last_words_hear(LastWords **words, const char *data, size_t size);

/* Ends the stream. The result has one line, or two for an exception and its cause, each cut to a
 * few hundred bytes. It is "" if nothing was said, and lives as long as words, which may be NULL.
 */
const char *last_words_close(LastWords *words);

#endif
