#include "admin/ports/desk.h"

#include "admin/support/error.h"

#include <errno.h>
#include <event2/util.h>
#include <string.h>
#include <unistd.h>

static void on_question(evutil_socket_t fd, short what, void *argument)
{
    (void)what;
    const PortDesk *desk = argument;
    PortVisit visit = {.lent = -1};
    ParcelPeer peer;
    if (port_talk_receive(fd, &peer, &visit.question, sizeof visit.question, &visit.given) &&
        desk->clerk(desk->context, &visit))
        port_talk_send(fd, &peer, &visit.answer, sizeof visit.answer, visit.lent);
    if (visit.given >= 0)
        close(visit.given);
}

bool desk_open(PortDesk *desk, struct event_base *base, PortClerk *clerk, void *context,
               AtollError *error)
{
    *desk = (PortDesk){.clerk = clerk, .context = context};
    evutil_secure_rng_get_bytes(&desk->number, sizeof desk->number);
    ParcelPeer own = port_talk_peer(desk->number);
    int fd = socket(AF_UNIX, SOCK_DGRAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
    if (fd >= 0 && bind(fd, (struct sockaddr *)&own.name, own.size) == 0)
        desk->event = event_new(base, fd, EV_READ | EV_PERSIST, on_question, desk);
    if (!desk->event && fd >= 0)
        close(fd);
    return (desk->event && event_add(desk->event, NULL) == 0) ||
           error_set(error, "cannot make the socket for isolates' ports: %s", strerror(errno));
}

void desk_close(PortDesk *desk)
{
    if (!desk->event)
        return;
    int fd = event_get_fd(desk->event);
    event_free(desk->event);
    close(fd);
}
