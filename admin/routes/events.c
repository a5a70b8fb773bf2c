/* Server-sent events: one for each change of an isolate's state. */
#include "admin/routes/routes.h"

#include <stdlib.h>

#define EVENT_STREAM "text/event-stream"

/* Keeps proxies from closing a quiet stream. */
#define HEARTBEAT_NS (15 * NS_PER_SECOND)

static void send_heartbeat(evutil_socket_t fd, short what, void *argument)
{
    (void)fd;
    (void)what;
    Call *call = argument;
    evbuffer_add_printf(call->body, ": listening\n\n");
    call_stream(call, EVENT_STREAM);
}

static void unsubscribe(Call *call)
{
    LIST_REMOVE(call, link);
}

void route_events(Call *call)
{
    struct timeval period = timeval_from_ns(HEARTBEAT_NS);
    call->timer = event_new(call->supervisor->base, -1, EV_PERSIST, send_heartbeat, call);
    if (!call->timer || event_add(call->timer, &period) != 0) {
        reply_json(call, 503, NULL);
        return;
    }
    LIST_INSERT_HEAD(&call->api->subscribers, call, link);
    call_park(call, unsubscribe);
    send_heartbeat(-1, 0, call);
}

/* The spec is left out, so one text serves both tokens. */
void api_announce(void *context, const Isolate *isolate)
{
    const Api *api = context;
    if (LIST_EMPTY(&api->subscribers))
        return;
    json_t *record = table_row_json(TABLE_ISOLATES, &isolate->row);
    char *text = json_dumps(record, JSON_COMPACT);
    for (Call *call = LIST_FIRST(&api->subscribers), *next; text && call; call = next) {
        next = LIST_NEXT(call, link);
        evbuffer_add_printf(call->body, "event: isolate\ndata: %s\n\n", text);
        call_stream(call, EVENT_STREAM);
    }
    free(text);
    json_decref(record);
}

void api_close(Api *api)
{
    while (!LIST_EMPTY(&api->subscribers))
        call_unpark(LIST_FIRST(&api->subscribers));
}
