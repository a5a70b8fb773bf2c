/* delivery.h: sends a feed (feed.h) as the answer to a call, as fast as the client reads.
 *
 * What the run's log no longer has in memory comes from the store. Event loop only. */
#ifndef ADMIN_ROUTES_DELIVERY_H
#define ADMIN_ROUTES_DELIVERY_H

#include "admin/routes/call.h"

/* Gives the call a feed of its run, which misses nothing from now on. Answers if it cannot. */
bool delivery_open(ApiCall *call, FeedOptions options);

/* Answers the call from its feed. */
CallStep delivery_send;

#endif
