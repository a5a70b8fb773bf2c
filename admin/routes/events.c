#include "admin/routes/events.h"

#include "admin/routes/isolates.h"
#include "admin/routes/line_delivery.h"

#include <stdlib.h>

#define EVENT_STREAM "text/event-stream"

/* Keeps proxies from closing a quiet stream. */
#define HEARTBEAT_NS (15 * NS_PER_SECOND)

static void send_heartbeat(evutil_socket_t fd, short what, void *argument)
{
    (void)fd;
    (void)what;
    ApiCall *call = argument;
    evbuffer_add_printf(call->body, ": listening\n\n");
    call_stream(call, EVENT_STREAM);
}

static void unsubscribe(ApiCall *call)
{
    LIST_REMOVE(call, link);
}

void route_events(ApiCall *call)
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

static char *event_data(const Run *run, TokenRole role)
{
    json_t *record = run_json(run, role);
    char *text = json_dumps(record, JSON_COMPACT);
    json_decref(record);
    return text;
}

void api_announce(const Api *api, const char *event, const Run *run)
{
    char *texts[ROLE_COUNT] = {0};
    for (ApiCall *call = LIST_FIRST(&api->subscribers), *next; call; call = next) {
        next = LIST_NEXT(call, link);
        char **text = &texts[call->role];
        if (!*text && !(*text = event_data(run, call->role)))
            continue;
        evbuffer_add_printf(call->body, "event: %s\ndata: %s\n\n", event, *text);
        call_stream(call, EVENT_STREAM);
    }
    for (TokenRole role = 0; role < ROLE_COUNT; role++)
        free(texts[role]);
}

void api_close(Api *api)
{
    while (!LIST_EMPTY(&api->subscribers))
        call_unpark(LIST_FIRST(&api->subscribers));
    line_deliveries_close(api);
}
