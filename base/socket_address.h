/* socket_address.h: an Internet address with a port, as the kernel takes it. */
#ifndef BASE_SOCKET_ADDRESS_H
#define BASE_SOCKET_ADDRESS_H

#include <netinet/in.h>
#include <stdbool.h>
#include <stdint.h>

typedef union Address {
    struct sockaddr any;
    struct sockaddr_in v4;
    struct sockaddr_in6 v6;
} Address;

static inline bool address_is_v6(const Address *address)
{
    return address->any.sa_family == AF_INET6;
}

static inline bool address_is_internet(const Address *address)
{
    return address_is_v6(address) || address->any.sa_family == AF_INET;
}

static inline socklen_t address_size(const Address *address)
{
    return address_is_v6(address) ? sizeof address->v6 : sizeof address->v4;
}

/* Both families keep the port in the same place. */
static inline int address_port(const Address *address)
{
    return ntohs(address->v4.sin_port);
}

static inline Address address_with_port(Address address, int port)
{
    address.v4.sin_port = htons((uint16_t)port);
    return address;
}

/* Whether they name the same host. Ports and scopes do not count. */
bool address_same_host(const Address *a, const Address *b);

/* Turns an IPv4-mapped IPv6 address into plain IPv4. Any other address is unchanged. */
Address address_unmapped(Address address);

/* 127.0.0.1, for a socket of that family. */
Address address_loopback(sa_family_t family);

bool address_is_wildcard(const Address *address);
bool address_is_loopback(const Address *address);

/* The host in numbers. */
enum { ADDRESS_TEXT_BYTES = 64 };
bool address_write_host(const Address *address, char text[ADDRESS_TEXT_BYTES]);
bool address_read_host(const char *text, Address *address);

/* getsockname(2). False unless fd is an Internet socket. */
bool address_of_socket(int fd, Address *address);

#endif
