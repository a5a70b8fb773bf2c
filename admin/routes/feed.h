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
    EchoFilter *filter; /* Hides secrets on standard error. NULL for the admin. */
    bool is_mid_line;
    bool has_asked_for_input;
    bool is_out_of_memory;
} Feed;

/* Starts a feed, so that it misses nothing from now on. Set run, options, out and kept_bytes, and
 * zero the rest. False if out of memory. Free it either way. */
bool feed_begin(Feed *feed, bool hides_secrets);

/* feed is from malloc, or NULL. The feed's run must still be in memory. */
void feed_free(Feed *feed);

/* Whether the feed reads the run's live log, and not a private copy of the history. */
bool feed_is_shared(const Feed *feed);

/* Finds where to begin. A follower's tail is counted from the moment that it asked. */
void feed_seek_start(Feed *feed);

/* Moves on until out holds about size bytes, or the log has no more. */
void feed_fill(Feed *feed, size_t size);

/* Adds data to out. kind names the frame, if there are frames. */
void feed_emit(Feed *feed, const char *kind, const char *data, size_t size);

/* Tells the filter of secrets that the output ends or has a gap here. */
void feed_break(Feed *feed);

#endif
