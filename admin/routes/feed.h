/* feed.h: a run's output, as one client is to see it.
 *
 * A feed is a position in a log, from which it fills a buffer. Wherever output is missing, the feed
 * inserts a line that says so. Event loop only, except that a worker may fill a feed that is not
 * shared (see feed_is_shared). */
#ifndef ADMIN_ROUTES_FEED_H
#define ADMIN_ROUTES_FEED_H

#include "admin/supervisor/echoes.h"
#include "admin/supervisor/run.h"

#define ALL_LINES INT64_MAX

enum { BOTH_STREAMS = 0, NO_STREAM = -1 };

typedef struct {
    int stream; /* An AtollStream, or one of the two above. */
    int64_t tail;
    bool follows;
    /* The answer is in frames, and the program waits for the client for as long as it takes. */
    bool is_attached;
    /* The answer is in frames, some of which give a position. A feed that resumes from one of those
     * goes on exactly there, and ignores tail. */
    bool is_resumable;
    bool resumes;
    int64_t from;
    bool owns_input; /* The isolate's standard input ends when the client goes. */
} FeedOptions;

typedef struct {
    Run *run;
    FeedOptions options;
    struct evbuffer *out;
    int64_t kept_bytes; /* log_bytes, as it was when the client asked. */
    Log *log;           /* The run's log, or &history if the run had ended. */
    Log history;        /* From the store. */
    LogReader reader;
    /* Where the feed stops. For a follower: where the log ended when it asked, until
     * feed_seek_start lifts the limit. */
    int64_t end;
    EchoFilter *filters[2];    /* Hide secrets on standard output and error. NULL for the admin. */
    struct evbuffer *filtered; /* Their output, on the way to `out`. */
    int64_t told_position;     /* In the last position frame; -1 before the first. */
    bool is_priming;           /* Their output is dropped. */
    bool is_mid_line;
    bool has_asked_for_input;
    bool is_out_of_memory;
} Feed;

/* Starts a feed, so that it misses nothing from now on. Set run, options, out and kept_bytes, and
 * zero the rest. False if out of memory. Free it either way. */
bool feed_begin(Feed *feed, bool hides_secrets);

/* feed is from malloc, or NULL. The feed's run must still be in memory. */
void feed_free(Feed *feed);

static inline bool feed_has_frames(const Feed *feed)
{
    return feed->options.is_attached || feed->options.is_resumable;
}

/* Whether the feed reads the run's live log, and not a private copy of the history. */
bool feed_is_shared(const Feed *feed);

/* Finds where to begin. A follower's tail is counted from the moment that it asked. */
void feed_seek_start(Feed *feed);

/* Moves on until out holds about size bytes, or the log has no more. */
void feed_fill(Feed *feed, size_t size);

/* Adds data to out. kind names the frame, if there are frames. */
void feed_emit(Feed *feed, const char *kind, const char *data, size_t size);

/* Ends the answer. Adds what the filters of secrets hold back, unless resuming would give that. */
void feed_end(Feed *feed);

#endif
