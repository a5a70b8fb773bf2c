#include "base/socket_address.h"

#include <netdb.h>
#include <string.h>

bool address_same_host(const Address *a, const Address *b)
{
    if (a->any.sa_family != b->any.sa_family)
        return false;
    return address_is_v6(a) ? IN6_ARE_ADDR_EQUAL(&a->v6.sin6_addr, &b->v6.sin6_addr)
                            : a->v4.sin_addr.s_addr == b->v4.sin_addr.s_addr;
}

Address address_unmapped(Address address)
{
    if (!address_is_v6(&address) || !IN6_IS_ADDR_V4MAPPED(&address.v6.sin6_addr))
        return address;
    return (Address){.v4 = {.sin_family = AF_INET,
                            .sin_port = address.v6.sin6_port,
                            .sin_addr.s_addr = address.v6.sin6_addr.s6_addr32[3]}};
}

Address address_loopback(sa_family_t family)
{
    if (family == AF_INET)
        return (Address){.v4 = {.sin_family = AF_INET, .sin_addr.s_addr = htonl(INADDR_LOOPBACK)}};
    Address mapped = {.v6 = {.sin6_family = AF_INET6}};
    mapped.v6.sin6_addr.s6_addr32[2] = htonl(0xffff);
    mapped.v6.sin6_addr.s6_addr32[3] = htonl(INADDR_LOOPBACK);
    return mapped;
}

bool address_is_wildcard(const Address *address)
{
    Address plain = address_unmapped(*address);
    return address_is_v6(&plain) ? IN6_IS_ADDR_UNSPECIFIED(&plain.v6.sin6_addr)
                                 : plain.v4.sin_addr.s_addr == INADDR_ANY;
}

bool address_is_loopback(const Address *address)
{
    Address plain = address_unmapped(*address);
    return address_is_v6(&plain)
               ? IN6_IS_ADDR_LOOPBACK(&plain.v6.sin6_addr)
               : ntohl(plain.v4.sin_addr.s_addr) >> IN_CLASSA_NSHIFT == IN_LOOPBACKNET;
}

bool address_write_host(const Address *address, char text[ADDRESS_TEXT_BYTES])
{
    return getnameinfo(&address->any, address_size(address), text, ADDRESS_TEXT_BYTES, NULL, 0,
                       NI_NUMERICHOST) == 0;
}

bool address_read_host(const char *text, Address *address)
{
    struct addrinfo *found;
    if (getaddrinfo(text, NULL, &(struct addrinfo){.ai_flags = AI_NUMERICHOST}, &found) != 0)
        return false;
    *address = (Address){.v6 = {0}};
    memcpy(address, found->ai_addr, found->ai_addrlen);
    freeaddrinfo(found);
    return true;
}

bool address_of_socket(int fd, Address *address)
{
    *address = (Address){.v6 = {0}};
    return getsockname(fd, &address->any, &(socklen_t){sizeof *address}) == 0 &&
           address_is_internet(address);
}
