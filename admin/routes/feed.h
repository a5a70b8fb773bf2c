/* feed.h: an isolate's output, on its way to one client.
 *
 * While the isolate runs, a feed is a position in its log, and moves on as fast as the client
 * reads. Wherever output is missing, the feed says so. Event loop only. */
#ifndef ADMIN_ROUTES_FEED_H
#define ADMIN_ROUTES_FEED_H

#include "admin/routes/call.h"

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

/* Gives the call a feed of its isolate, which misses nothing from now on. Answers if it cannot. */
bool feed_open(ApiCall *call, FeedOptions options);

/* Answers the call from its feed. */
CallStep feed_send;

void feed_free(Feed *feed);

#endif
