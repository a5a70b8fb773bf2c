/* desk.h: the server's end of the port line (base/port_talk.h). Event loop only. */
#ifndef ADMIN_PORTS_DESK_H
#define ADMIN_PORTS_DESK_H

#include "base/port_talk.h"
#include "vm/atoll.h"

#include <event2/event.h>

typedef struct {
    PortQuestion question; /* Anyone on the machine may have sent it. */
    int given;         /* The descriptor that came with it, or -1. Whoever takes it sets that. */
    PortAnswer answer; /* Starts as zeros. */
    int lent;          /* A descriptor to copy into the answer; starts as -1. */
} PortVisit;

/* Returns false to leave the question unanswered. */
typedef bool PortClerk(void *context, PortVisit *visit);

typedef struct {
    uint64_t number; /* As in PortLine. */
    struct event *event;
    PortClerk *clerk;
    void *context;
} PortDesk;

bool desk_open(PortDesk *desk, struct event_base *base, PortClerk *clerk, void *context,
               AtollError *error);
void desk_close(PortDesk *desk);

#endif
