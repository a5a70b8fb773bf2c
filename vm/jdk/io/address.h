/* address.h: internet addresses, as Java and the kernel write them. */
#ifndef VM_JDK_IO_ADDRESS_H
#define VM_JDK_IO_ADDRESS_H

#include "base/socket_address.h"
#include "jdk/io/system.h"

#define JDK_INET_ADDRESS "java/net/InetAddress"
#define JDK_NETWORK_INTERFACE "java/net/NetworkInterface"
#define JDK_SOCKET_EXCEPTION "java/net/SocketException"

/* From an InetAddress, or a byte[] of 4 or 16, in its own family and with no port. */
Address address_of(const Thread *t, const Object *inet);
Address address_of_bytes(const Object *bytes);

/* The rest may collect, and fail with an exception pending. */

/* Whether the machine has IPv6 and the isolate has not been told to do without it. */
bool address_ipv6_enabled(Thread *t);

/* For a socket of the isolate's usual family, or for an IPv4 socket if prefer_ipv6 is false. */
bool address_for_socket(Thread *t, Handle inet, int port, bool prefer_ipv6, Address *address);

/* An InetAddress. name is a String, or NULL. */
Object *address_to_inet(Thread *t, const Address *address, Object *name);

#endif
