/* backlog.h: bounds the memory that answers take while they wait for their clients.
 *
 * While all the large answers together take too much, the connections whose clients have gone
 * longest without reading are closed. No answer is too large by itself. Private to admin/http/. */
#ifndef ADMIN_HTTP_BACKLOG_H
#define ADMIN_HTTP_BACKLOG_H

#include <event2/buffer.h>
#include <event2/event.h>
#include <stdbool.h>
#include <sys/queue.h>

typedef struct Backlog Backlog;

/* The backlogs of all of a server's connections. */
typedef struct {
    TAILQ_HEAD(, Backlog) large; /* The one most recently read from comes last. */
    size_t bytes;
    struct event *check;
} Backlogs;

/* The unsent output of one connection. */
struct Backlog {
    Backlogs *all;
    struct evbuffer *output;
    size_t counted_bytes; /* 0 unless the backlog is large. */
    int64_t read_ns;
    TAILQ_ENTRY(Backlog) link;
};

/* Both return false if out of memory. Call backlogs_destroy or backlog_forget either way. While too
 * much is waiting, a timer calls on_check with `all`; on_check must close each connection that
 * backlogs_next_to_drop returns. */
bool backlogs_init(Backlogs *all, struct event_base *base, event_callback_fn on_check);
bool backlog_watch(Backlog *backlog, Backlogs *all, struct evbuffer *output);

/* The backlog of the next connection to close, or NULL if the rest may stay for now. */
Backlog *backlogs_next_to_drop(Backlogs *all);

void backlog_forget(Backlog *backlog);
void backlogs_destroy(Backlogs *all);

#endif
