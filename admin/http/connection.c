#include "admin/http/connection.h"

#include "base/text.h"

#include "admin/support/clock.h"

#include <stdlib.h>
#include <sys/socket.h>

#define RESET_CHECK_NS (100 * NS_PER_MS)

void connection_free(Connection *connection)
{
    Callback gone = connection->turn.gone;
    if (gone.call)
        gone.call(gone.argument);
    LIST_REMOVE(connection, link);
    backlog_forget(&connection->backlog);
    if (connection->timer)
        event_free(connection->timer);
    if (connection->headers)
        evbuffer_free(connection->headers);
    if (connection->body)
        evbuffer_free(connection->body);
    bufferevent_free(connection->socket);
    free(connection->turn.head_text);
    free(connection);
}

/* A stream without chunks would seem whole after an ordinary close, so it gets a reset. */
void connection_abort(Connection *connection)
{
    const HttpTurn *turn = &connection->turn;
    if (turn_ends_by_closing(turn) &&
        (turn->stage == TURN_ANSWER || connection_backlog(connection)))
        setsockopt(bufferevent_getfd(connection->socket), SOL_SOCKET, SO_LINGER,
                   &(struct linger){.l_onoff = true}, sizeof(struct linger));
    connection_free(connection);
}

void connection_fail(Connection *connection)
{
    bufferevent_disable(connection->socket, EV_READ | EV_WRITE);
    bufferevent_trigger_event(connection->socket, BEV_EVENT_ERROR, BEV_TRIG_DEFER_CALLBACKS);
}

void connection_on_close(Connection *connection, void (*gone)(void *argument), void *argument)
{
    connection->turn.gone = (Callback){gone, argument};
}

void connection_on_drained(Connection *connection, void (*drained)(void *argument), void *argument)
{
    connection->turn.drained = (Callback){drained, argument};
}

void connection_wait_for_reader(Connection *connection)
{
    bufferevent_set_timeouts(connection->socket, NULL, NULL);
}

/* Leaves text alone for a Unix socket. */
static void write_address(const struct sockaddr_storage *address, char text[INET6_ADDRSTRLEN])
{
    const struct in6_addr *ipv6 = &((const struct sockaddr_in6 *)address)->sin6_addr;
    if (address->ss_family == AF_INET)
        inet_ntop(AF_INET, &((const struct sockaddr_in *)address)->sin_addr, text,
                  INET6_ADDRSTRLEN);
    else if (address->ss_family == AF_INET6 && IN6_IS_ADDR_V4MAPPED(ipv6))
        inet_ntop(AF_INET, &ipv6->s6_addr32[3], text, INET6_ADDRSTRLEN);
    else if (address->ss_family == AF_INET6)
        inet_ntop(AF_INET6, ipv6, text, INET6_ADDRSTRLEN);
}

ConnectionEnds connection_ends(const Connection *connection)
{
    int fd = bufferevent_getfd(connection->socket);
    ConnectionEnds ends = {.own_address = "127.0.0.1"};
    char peer[INET6_ADDRSTRLEN] = "127.0.0.1";
    struct sockaddr_storage address = {0};
    if (getsockname(fd, (struct sockaddr *)&address, &(socklen_t){sizeof address}) == 0)
        write_address(&address, ends.own_address);
    if (getpeername(fd, (struct sockaddr *)&address, &(socklen_t){sizeof address}) == 0)
        write_address(&address, peer);
    ends.is_remote = strcmp(peer, ends.own_address) != 0 && !starts_with(peer, "127.");
    return ends;
}

size_t connection_backlog(const Connection *connection)
{
    return evbuffer_get_length(bufferevent_get_output(connection->socket));
}

void connection_await_reset(Connection *connection)
{
    struct timeval delay = timeval_from_ns(RESET_CHECK_NS);
    evtimer_add(connection->timer, &delay);
}
