/* backlog.h: bounds the memory that answers take while they wait for their clients.
 *
 * While all the large ones together take too much, the connections whose clients have gone longest
 * without reading are closed. No answer is too large by itself. Private to admin/http/. */
#ifndef ADMIN_HTTP_BACKLOG_H
#define ADMIN_HTTP_BACKLOG_H

#include "admin/http/http.h"

#include <sys/queue.h>

typedef struct Backlog Backlog;

/* A server's. */
typedef struct {
    TAILQ_HEAD(, Backlog) large; /* The one that was last read from comes last. */
    size_t bytes;
    struct event *check;
} Backlogs;

/* A connection's. */
struct Backlog {
    Backlogs *all;
    Connection *connection;
    struct evbuffer *output;
    size_t counted_bytes; /* 0 unless it is large. */
    int64_t read_ns;
    TAILQ_ENTRY(Backlog) link;
};

/* These two are false if out of memory. Undo them either way. */
bool backlogs_init(Backlogs *all, struct event_base *base);
bool backlog_watch(Backlog *backlog, Backlogs *all, Connection *connection,
                   struct evbuffer *output);

void backlog_forget(Backlog *backlog);
void backlogs_destroy(Backlogs *all);

#endif
