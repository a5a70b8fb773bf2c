/* lines.h: turns pieces of many runs' output into one stream of whole lines.
 *
 * Each run has a source, which holds the start of a line until its end comes. A line has the time
 * of its last piece, so lines leave in the order of time if pieces come in it. One thread at a time
 * may use each Lines. Once memory has run out, lines are missing, and lines_have_failed says so. */
#ifndef ADMIN_LOGS_LINES_H
#define ADMIN_LOGS_LINES_H

#include "admin/logs/layout.h"
#include "admin/supervisor/log.h"

typedef struct Lines Lines;
typedef struct LineSource LineSource;

typedef struct {
    LineForm form;
    bool hides_secrets;
    int stream; /* An AtollStream, or 0 for both. */
} LineOptions;

/* NULL if out of memory. */
Lines *lines_new(LineOptions options);
void lines_free(Lines *lines);

/* Where the lines gather, for the caller to take. */
struct evbuffer *lines_out(Lines *lines);

bool lines_have_failed(const Lines *lines);

/* From now on, lines that are older than this are left out. */
void lines_mute_before(Lines *lines, int64_t time_ns);

/* Drops from the front of lines_out, until it holds no more than so many lines and bytes. */
void lines_keep_last(Lines *lines, int64_t count, size_t bytes);

/* A run's source, or NULL if it has none. */
LineSource *lines_find(const Lines *lines, int64_t id);

/* Adds a source. name may be NULL. NULL if out of memory. */
LineSource *lines_open(Lines *lines, int64_t id, const char *name, const char *spec);

/* The position that follows the source's last piece. */
int64_t lines_position(const LineSource *source);

/* The piece has no marks. Any part of it that the source has had already is ignored. */
void lines_take(Lines *lines, LineSource *source, LogPiece piece);

/* Adds a line which says that output is missing. source is NULL if nobody knows whose it was. */
void lines_mark_gap(Lines *lines, LineSource *source, int64_t time_ns, int64_t bytes,
                    const char *cause);

/* In the bare form, gives out an unfinished line, if there is no other source to run into it. */
void lines_catch_up(Lines *lines);

/* Gives out what the source holds, and frees it. */
void lines_close(Lines *lines, LineSource *source);
void lines_close_all(Lines *lines);

#endif
