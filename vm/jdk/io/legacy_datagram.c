/* legacy_datagram.c: java.net.PlainDatagramSocketImpl; see legacy.h.
 *
 * Sending and receiving never wait in the kernel, so they use the packet's array in place. */
#include <poll.h>
#include <sys/ioctl.h>
#include <sys/param.h>

#include "jdk/io/legacy.h"
#include "jdk/lang/build.h"
#include "runtime/library.h"
#include "runtime/resources/journal.h"

#define GET_FAILED "Error getting socket option"
#define SET_FAILED "Error setting socket option"

static Object *datagram_descriptor(const Thread *t, Handle self)
{
    return JDK_GET_REF(t, handle_get(self), "fd");
}

static int datagram_fd(Thread *t, Handle self)
{
    return legacy_require_open(t, datagram_descriptor(t, self));
}

static int32_t *local_port(Handle self)
{
    return &JDK_FIELD(handle_get(self), int32_t, "localPort");
}

static void datagram_create(Thread *t, Handle self)
{
    int fd = legacy_open(t, SOCK_DGRAM);
    if (fd < 0)
        return;
    socket_set_int(fd, SOL_SOCKET, SO_BROADCAST, true);
    descriptor_set(datagram_descriptor(t, self), fd);
}

static void datagram_close(Thread *t, Handle self)
{
    legacy_close(t, handle_new(t, datagram_descriptor(t, self)), false);
}

static void datagram_bind(Thread *t, Handle self, int32_t port, Handle inet)
{
    port = legacy_bind(t, datagram_fd(t, self), inet, port);
    if (port >= 0)
        *local_port(self) = port;
}

static void datagram_connect(Thread *t, Handle self, Handle inet, int32_t port)
{
    int fd = datagram_fd(t, self);
    Address peer;
    if (fd >= 0 && address_for_socket(t, inet, port, true, &peer) &&
        connect(fd, &peer.any, address_size(&peer)) < 0)
        throw_errno_with(t, "java/net/ConnectException", "Connect failed");
}

/* Disconnecting releases the local port if the kernel chose it, so this binds that port again. */
static void datagram_disconnect(Thread *t, Handle self, UNUSED int32_t family)
{
    int fd = descriptor_get(datagram_descriptor(t, self));
    Address address = {.v6 = {.sin6_family = AF_UNSPEC}};
    if (connect(fd, &address.any, sizeof address) < 0 ||
        socket_local_address(t, fd, &address) < 0 || address_port(&address) != 0)
        return;
    address.v4.sin_port = htons(*local_port(self));
    socket_bind(t, fd, &address);
}

static int32_t datagram_available(Thread *t, Handle self)
{
    int count;
    return ioctl(descriptor_get(datagram_descriptor(t, self)), FIONREAD, &count) == 0 ? count : -1;
}

/* ---- Packets ---- */

/* At most size bytes of the packet's array, valid until the next collection. Another thread may
 * be changing the packet, so the range is checked here. */
static struct iovec packet_data(const Thread *t, const Object *packet, int32_t size)
{
    Object *array = JDK_GET_REF(t, packet, "buf");
    int32_t offset = JDK_FIELD(packet, int32_t, "offset");
    if (!array || offset < 0 || offset > array_length(array) || size < 0)
        return (struct iovec){0};
    size = MIN(size, array_length(array) - offset);
    return (struct iovec){ARRAY_DATA(array, char) + offset, MIN(size, MAX_DATAGRAM_BYTES)};
}

static void throw_if_refused(Thread *t)
{
    if (errno == ECONNREFUSED)
        exception_throw(t, JDK_PORT_UNREACHABLE_EXCEPTION, "ICMP Port Unreachable");
}

static void datagram_send(Thread *t, Handle self, Handle packet)
{
    int fd = datagram_fd(t, self);
    if (fd < 0 || !exception_require(t, packet))
        return;
    Handle inet = handle_new(t, JDK_GET_REF(t, handle_get(packet), "address"));
    int32_t port = JDK_FIELD(handle_get(packet), int32_t, "port");
    Address target;
    if (!address_for_socket(t, inet, port, true, &target))
        return;
    bool is_connected = JDK_FIELD(handle_get(self), bool, "connected");

    ssize_t count;
    do {
        const Object *object = handle_get(packet);
        struct iovec data = packet_data(t, object, JDK_FIELD(object, int32_t, "length"));
        count = sendto(fd, data.iov_base, data.iov_len, MSG_DONTWAIT,
                       is_connected ? NULL : &target.any, is_connected ? 0 : address_size(&target));
    } while (count < 0 && errno == EAGAIN && legacy_await(t, fd, POLLOUT, NO_DEADLINE, "Send"));
    if (count < 0)
        throw_if_refused(t);
    check_io(t, count);
}

/* Returns the number of bytes received, or -1. packet may be null, to learn only the sender. */
static ssize_t receive(Thread *t, Handle self, Handle packet, int flags, Address *sender)
{
    int64_t deadline = legacy_deadline(JDK_FIELD(handle_get(self), int32_t, "timeout"));
    int fd = datagram_fd(t, self);
    *sender = (Address){.v6 = {0}};
    ssize_t count;
    do {
        const char *action = handle_get(packet) ? "Receive" : "Peek";
        if (fd < 0 || !legacy_await(t, fd, POLLIN, deadline, action) || datagram_fd(t, self) < 0)
            return -1;
        const Object *object = handle_get(packet);
        struct iovec data = {0};
        if (object)
            data = packet_data(t, object, JDK_FIELD(object, int32_t, "bufLength"));
        count = recvfrom(fd, data.iov_base, data.iov_len, flags | MSG_DONTWAIT, &sender->any,
                         &(socklen_t){sizeof *sender});
    } while (count < 0 && errno == EAGAIN);
    if (count < 0) {
        throw_if_refused(t);
    } else {
        rest_note_input(t);
        gate_note_datagram(t->isolate, fd, &sender->any);
    }
    return legacy_check(t, count, "Receive failed");
}

/* Returns the sender's port. */
static int32_t receive_packet(Thread *t, Handle self, Handle packet, int flags)
{
    Address sender;
    ssize_t count = exception_require(t, packet) ? receive(t, self, packet, flags, &sender) : -1;
    if (count < 0)
        return -1;
    JDK_FIELD(handle_get(packet), int32_t, "length") = (int32_t)count;
    JDK_FIELD(handle_get(packet), int32_t, "port") = address_port(&sender);

    /* Keep the packet's InetAddress if it is the sender's, so that its host name is kept too. */
    const Object *inet = JDK_GET_REF(t, handle_get(packet), "address");
    Address previous = inet ? address_of(t, inet) : (Address){0};
    sender = address_unmapped(sender);
    if (!address_same_host(&sender, &previous))
        BUILD_SET(t, packet, "address", address_to_inet(t, &sender, NULL));
    return address_port(&sender);
}

static void datagram_receive(Thread *t, Handle self, Handle packet)
{
    receive_packet(t, self, packet, 0);
}

static int32_t datagram_peek_packet(Thread *t, Handle self, Handle packet)
{
    return receive_packet(t, self, packet, MSG_PEEK);
}

/* Overwrites an IPv4 address with the sender's, and returns the port. */
static int32_t datagram_peek_sender(Thread *t, Handle self, Handle inet)
{
    Address sender;
    if (!exception_require(t, inet) || receive(t, self, handle_new(t, NULL), MSG_PEEK, &sender) < 0)
        return -1;
    sender = address_unmapped(sender);
    Object *holder = JDK_GET_REF(t, handle_get(inet), "holder");
    if (!address_is_v6(&sender))
        JDK_FIELD(holder, uint32_t, "address") = ntohl(sender.v4.sin_addr.s_addr);
    return address_port(&sender);
}

/* ---- Multicast. An IPv6 socket serves both families, and has each option once for each. ---- */

static bool is_ipv6_socket(int fd)
{
    int family;
    return socket_get_int(fd, SOL_SOCKET, SO_DOMAIN, &family) == 0 && family == AF_INET6;
}

static int get_for_family(Thread *t, int fd, int ipv4_name, int ipv6_name)
{
    int value;
    legacy_check(t,
                 is_ipv6_socket(fd) ? socket_get_int(fd, IPPROTO_IPV6, ipv6_name, &value)
                                    : socket_get_int(fd, IPPROTO_IP, ipv4_name, &value),
                 GET_FAILED);
    return value;
}

static void set_for_both(Thread *t, int fd, int ipv4_name, int ipv6_name, int value)
{
    int result = socket_set_int(fd, IPPROTO_IP, ipv4_name, value);
    if (result == 0 && is_ipv6_socket(fd))
        result = socket_set_int(fd, IPPROTO_IPV6, ipv6_name, value);
    legacy_check(t, result, SET_FAILED);
}

static int32_t datagram_hops(Thread *t, Handle self)
{
    return get_for_family(t, datagram_fd(t, self), IP_MULTICAST_TTL, IPV6_MULTICAST_HOPS);
}

static int8_t datagram_hops_byte(Thread *t, Handle self)
{
    return (int8_t)datagram_hops(t, self);
}

static void datagram_set_hops(Thread *t, Handle self, int32_t hops)
{
    set_for_both(t, datagram_fd(t, self), IP_MULTICAST_TTL, IPV6_MULTICAST_HOPS, hops);
}

static void datagram_set_hops_byte(Thread *t, Handle self, int8_t hops)
{
    datagram_set_hops(t, self, (uint8_t)hops);
}

static int32_t interface_index(const Object *interface)
{
    return JDK_FIELD(interface, int32_t, "index");
}

static Object *interface_inets(const Thread *t, const Object *interface)
{
    return JDK_GET_REF(t, interface, "addrs");
}

static Object *interface_with(Thread *t, Object *inet)
{
    return call_static(t, JDK_NETWORK_INTERFACE, "getByInetAddress0",
                       "(Ljava/net/InetAddress;)Ljava/net/NetworkInterface;", inet)
        .l;
}

/* The first IPv4 address of an interface, or the wildcard. */
static struct in_addr interface_ipv4(const Thread *t, const Object *interface)
{
    const Object *inets = interface_inets(t, interface);
    for (int32_t i = 0; inets && i < array_length(inets); i++) {
        Address address = address_of(t, array_get(t, inets, i));
        if (!address_is_v6(&address))
            return address.v4.sin_addr;
    }
    return (struct in_addr){INADDR_ANY};
}

/* value is an InetAddress or a NetworkInterface. */
static void set_multicast_interface(Thread *t, int fd, Handle value, bool is_inet)
{
    Address given = is_inet ? address_of(t, handle_get(value))
                            : (Address){.v4.sin_addr = interface_ipv4(t, handle_get(value))};
    struct in_addr local = address_is_v6(&given) ? (struct in_addr){0} : given.v4.sin_addr;
    int result = setsockopt(fd, IPPROTO_IP, IP_MULTICAST_IF, &local, sizeof local);
    if (is_ipv6_socket(fd)) {
        const Object *interface =
            is_inet ? interface_with(t, handle_get(value)) : handle_get(value);
        if (!interface) {
            exception_throw(t, JDK_SOCKET_EXCEPTION,
                            "bad argument for IP_MULTICAST_IF: address not bound to any interface");
            return;
        }
        result = socket_set_int(fd, IPPROTO_IPV6, IPV6_MULTICAST_IF, interface_index(interface));
    }
    legacy_check(t, result, SET_FAILED);
}

/* The InetAddress or NetworkInterface that is set for sending. If none is set, the wildcard address
 * or null. */
static Object *get_multicast_interface(Thread *t, int fd, bool as_inet)
{
    int value = get_for_family(t, fd, IP_MULTICAST_IF, IPV6_MULTICAST_IF);
    if (!is_ipv6_socket(fd)) {
        Address local = {.v4 = {.sin_family = AF_INET, .sin_addr = {value}}};
        Object *inet = address_to_inet(t, &local, NULL);
        return as_inet ? inet : interface_with(t, inet);
    }
    Object *interface = call_static(t, JDK_NETWORK_INTERFACE, "getByIndex0",
                                    "(I)Ljava/net/NetworkInterface;", value)
                            .l;
    if (!as_inet)
        return interface;
    if (interface)
        return array_get(t, interface_inets(t, interface), 0);
    return call_static(t, JDK_INET_ADDRESS, "anyLocalAddress", "()Ljava/net/InetAddress;").l;
}

/* With no interface, uses the one that is set for sending. */
static void change_membership(Thread *t, Handle self, Handle inet, Handle interface, bool joins)
{
    journal_obstruct(t->isolate->snapshot.journal, JOINED_A_GROUP);
    int fd = datagram_fd(t, self);
    if (fd < 0 || !exception_require(t, inet))
        return;
    Address group = address_of(t, handle_get(inet));
    int index = 0;
    if (handle_get(interface))
        index = interface_index(handle_get(interface));
    else
        socket_get_int(fd, IPPROTO_IPV6, IPV6_MULTICAST_IF, &index);

    if (address_is_v6(&group) && is_ipv6_socket(fd)) {
        struct ipv6_mreq request = {group.v6.sin6_addr, index};
        int name = joins ? IPV6_ADD_MEMBERSHIP : IPV6_DROP_MEMBERSHIP;
        if (setsockopt(fd, IPPROTO_IPV6, name, &request, sizeof request) < 0)
            throw_errno(t, JDK_SOCKET_EXCEPTION);
        return;
    }
    /* On an IPv4 socket, an IPv6 group is left as the wildcard address, so that the kernel refuses
     * it. */
    struct ip_mreqn request = {.imr_ifindex = index};
    if (!address_is_v6(&group))
        request.imr_multiaddr = group.v4.sin_addr;
    if (!index)
        getsockopt(fd, IPPROTO_IP, IP_MULTICAST_IF, &request.imr_address,
                   &(socklen_t){sizeof request.imr_address});
    int name = joins ? IP_ADD_MEMBERSHIP : IP_DROP_MEMBERSHIP;
    if (setsockopt(fd, IPPROTO_IP, name, &request, sizeof request) < 0)
        throw_errno(t, JDK_SOCKET_EXCEPTION);
}

static void datagram_join(Thread *t, Handle self, Handle inet, Handle interface)
{
    change_membership(t, self, inet, interface, true);
}

static void datagram_leave(Thread *t, Handle self, Handle inet, Handle interface)
{
    change_membership(t, self, inet, interface, false);
}

/* ---- Options. Java's multicast loopback option is inverted: true turns loopback off. ---- */

static void datagram_set_option(Thread *t, Handle self, int32_t id, Handle value)
{
    int fd = datagram_fd(t, self);
    if (fd < 0 || !exception_require(t, value))
        return;
    if (id == OPTION_MULTICAST_ADDRESS || id == OPTION_MULTICAST_INTERFACE) {
        set_multicast_interface(t, fd, value, id == OPTION_MULTICAST_ADDRESS);
    } else if (id == OPTION_MULTICAST_LOOP) {
        bool is_off = library_unbox('Z', handle_get(value)).i;
        set_for_both(t, fd, IP_MULTICAST_LOOP, IPV6_MULTICAST_LOOP, !is_off);
    } else {
        const LegacyOption *option = legacy_option(t, id);
        if (!option)
            return;
        int number = library_unbox(option->is_flag ? 'Z' : 'I', handle_get(value)).i;
        legacy_check(t, socket_set_option(fd, option->level, option->name, number), SET_FAILED);
    }
}

static Object *datagram_get_option(Thread *t, Handle self, int32_t id)
{
    int fd = datagram_fd(t, self);
    if (fd < 0)
        return NULL;
    if (id == OPTION_MULTICAST_ADDRESS || id == OPTION_MULTICAST_INTERFACE)
        return get_multicast_interface(t, fd, id == OPTION_MULTICAST_ADDRESS);
    if (id == OPTION_LOCAL_ADDRESS)
        return legacy_local_inet(t, fd);

    Value value = {0};
    bool is_flag = true;
    if (id == OPTION_MULTICAST_LOOP) {
        value.i = !get_for_family(t, fd, IP_MULTICAST_LOOP, IPV6_MULTICAST_LOOP);
    } else {
        const LegacyOption *option = legacy_option(t, id);
        if (!option)
            return NULL;
        is_flag = option->is_flag;
        legacy_check(t, socket_get_option(fd, option->level, option->name, &value.i), GET_FAILED);
    }
    return exception_pending(t) ? NULL : library_box(t, is_flag ? 'Z' : 'I', value);
}

static const Native socket_natives[] = {
    NATIVE("datagramSocketCreate()V", datagram_create),
    NATIVE("datagramSocketClose()V", datagram_close),
    NATIVE("bind0(IL)V", datagram_bind),
    NATIVE("connect0(LI)V", datagram_connect),
    NATIVE("disconnect0(I)V", datagram_disconnect),
    NATIVE("dataAvailable()I", datagram_available),
    NATIVE("send0(L)V", datagram_send),
    NATIVE("receive0(L)V", datagram_receive),
    NATIVE("peekData(L)I", datagram_peek_packet),
    NATIVE("peek(L)I", datagram_peek_sender),
    NATIVE("getTimeToLive()I", datagram_hops),
    NATIVE("getTTL()B", datagram_hops_byte),
    NATIVE("setTimeToLive(I)V", datagram_set_hops),
    NATIVE("setTTL(B)V", datagram_set_hops_byte),
    NATIVE("join(LL)V", datagram_join),
    NATIVE("leave(LL)V", datagram_leave),
    NATIVE("socketSetOption0(IL)V", datagram_set_option),
    NATIVE("socketGetOption(I)L", datagram_get_option),
    NATIVE_NOTHING("init()V"),
};

static const Native packet_natives[] = {
    NATIVE_NOTHING("init()V"),
};

const NativeClass legacy_datagram_natives[] = {
    NATIVE_CLASS("java/net/PlainDatagramSocketImpl", socket_natives),
    NATIVE_CLASS("java/net/DatagramPacket", packet_natives),
    {0},
};
