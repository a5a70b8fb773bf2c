#include "admin/ports/berths.h"

#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

static void on_knock(evutil_socket_t fd, short what, void *argument)
{
    (void)fd;
    (void)what;
    const Berth *berth = argument;
    berth->owner->harbour->knocked(berth->owner);
}

Berth *berths_find_socket(const Berths *berths, uint64_t socket)
{
    Berth *berth = LIST_FIRST(&berths->items);
    while (berth && berth->socket != socket)
        berth = LIST_NEXT(berth, link);
    return berth;
}

/* fd may come from a cell, and so may be anything. */
static Berth *add(Berths *berths, int fd, const Address *asked)
{
    int listens = 0;
    Address real;
    struct stat status;
    if (berths->count == MAX_BERTHS || !address_of_socket(fd, &real) ||
        getsockopt(fd, SOL_SOCKET, SO_ACCEPTCONN, &listens, &(socklen_t){sizeof listens}) != 0 ||
        !listens || fstat(fd, &status) != 0 || berths_find_socket(berths, status.st_ino))
        return NULL;
    Berth *berth = malloc(sizeof *berth);
    struct event *knock =
        berth ? event_new(berths->harbour->base, fd, EV_READ, on_knock, berth) : NULL;
    if (!knock) {
        free(berth);
        return NULL;
    }
    *berth = (Berth){
        .owner = berths,
        .asked = address_with_port(real, address_port(asked)),
        .host_port = address_port(&real),
        .fd = fd,
        .socket = status.st_ino,
        .knock = knock,
    };
    LIST_INSERT_HEAD(&berths->items, berth, link);
    LIST_INSERT_HEAD(&berths->harbour->all, berth, server_link);
    berths->count++;
    return berth;
}

bool berths_take(Berths *berths, int fd, const Address *asked, int64_t tenant)
{
    Berth *berth = add(berths, fd, asked);
    if (berth)
        berth->tenant = tenant;
    return berth != NULL;
}

Berth *berths_open(Berths *berths, const Address *asked, int host_port)
{
    Address real = address_with_port(*asked, host_port);
    int fd = socket(real.any.sa_family, SOCK_STREAM | SOCK_CLOEXEC, 0);
    if (fd < 0)
        return NULL;
    setsockopt(fd, SOL_SOCKET, SO_REUSEADDR, &(int){true}, sizeof(int));
    setsockopt(fd, IPPROTO_IPV6, IPV6_V6ONLY, &(int){false}, sizeof(int));
    bool listens = bind(fd, &real.any, address_size(&real)) == 0 && listen(fd, SOMAXCONN) == 0;
    Berth *berth = listens ? add(berths, fd, asked) : NULL;
    if (berth)
        berth_vacate(berth);
    else
        close(fd);
    return berth;
}

bool berth_is_in_way(const Berth *berth, const Address *asked, int host_port)
{
    Address own = address_unmapped(berth->asked);
    Address other = address_unmapped(*asked);
    return berth->host_port == host_port &&
           (address_is_wildcard(&own) || address_is_wildcard(&other) ||
            address_same_host(&own, &other));
}

void berths_listen_again(Berths *berths)
{
    EACH_BERTH (berth, berths) {
        if (!berth->tenant)
            event_add(berth->knock, NULL);
    }
}

void berth_lend(Berth *berth, int64_t tenant)
{
    event_del(berth->knock);
    berth->tenant = tenant;
    berth->is_loose = false;
}

/* The program's own backlog may be as short as 50, which is too little for the wait. */
void berth_vacate(Berth *berth)
{
    listen(berth->fd, SOMAXCONN);
    event_add(berth->knock, NULL);
    berth->tenant = 0;
    berth->was_vacant = true;
}

void berth_close(Berth *berth)
{
    LIST_REMOVE(berth, link);
    LIST_REMOVE(berth, server_link);
    berth->owner->count--;
    event_free(berth->knock);
    close(berth->fd);
    free(berth);
}

void harbour_clear_way(Harbour *harbour, const Address *asked, int host_port)
{
    for (Berth *berth = LIST_FIRST(&harbour->all), *next; berth; berth = next) {
        next = LIST_NEXT(berth, server_link);
        if (berth->is_loose && !berth->tenant && berth_is_in_way(berth, asked, host_port))
            berth_close(berth);
    }
}

json_t *berths_json(const Berths *berths, bool is_exact)
{
    json_t *list = json_array();
    EACH_BERTH (berth, berths) {
        char host[ADDRESS_TEXT_BYTES];
        Address shown = is_exact ? berth->asked : address_unmapped(berth->asked);
        if (address_write_host(&shown, host)) /* The oldest is last, and comes first. */
            json_array_insert_new(list, 0,
                                  json_pack("{si si ss}", "port", address_port(&shown), "host_port",
                                            berth->host_port, "address", host));
    }
    return list;
}

bool berths_read_address(const json_t *item, Address *asked)
{
    const char *host = json_string_value(json_object_get(item, "address"));
    if (!host || !address_read_host(host, asked))
        return false;
    *asked = address_with_port(*asked, (int)json_integer_value(json_object_get(item, "port")));
    return true;
}
