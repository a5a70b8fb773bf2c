/* datagram_channel.c: UDP and multicast in sun.nio.ch, which java.net.DatagramSocket uses too. */
#include <sys/param.h>
#include <sys/uio.h>
#include <unistd.h>

#include "jdk/io/socket.h"
#include "runtime/resources/journal.h"

/* Throws, and returns true, if the last datagram sent found nobody listening. */
static bool port_unreachable(Thread *t, int64_t result)
{
    bool is_refused = result < 0 && errno == ECONNREFUSED;
    if (is_refused)
        exception_throw_plain(t, JDK_PORT_UNREACHABLE_EXCEPTION);
    return is_refused;
}

/* ---- With an address for each datagram ---- */

static int32_t addressed_status(Thread *t, int64_t result)
{
    if (port_unreachable(t, result))
        return IO_THROWN;
    /* The VM's own signals interrupt this too, and 25's DatagramSocket would take that for an
     * empty datagram. Told that there is none yet, every release waits on. */
    if (result < 0 && errno == EINTR)
        return IO_UNAVAILABLE;
    return result >= 0 || errno == EAGAIN ? io_status(t, result) : check_socket(t, IO_THROWN);
}

static int32_t channel_receive(Thread *t, Handle descriptor, void *data, int32_t capacity,
                               Address *sender, bool is_connected)
{
    int fd = descriptor_for_kernel(t, descriptor);
    socklen_t size = sizeof *sender;
    ssize_t count;
    do {
        count = SYSTEM_WAIT(t, recvfrom(fd, data, capacity, 0, &sender->any, &size));
    } while (count < 0 && errno == ECONNREFUSED && !is_connected && !exception_pending(t));
    if (count >= 0) {
        rest_note_input(t);
        gate_note_datagram(t->isolate, fd, &sender->any);
    }
    return addressed_status(t, count);
}

static int32_t channel_send(Thread *t, Handle descriptor, const void *data, int32_t size,
                            const Address *target, int32_t target_size)
{
    int fd = descriptor_for_kernel(t, descriptor);
    size = MIN(size, MAX_DATAGRAM_BYTES);
    return addressed_status(
        t, SYSTEM_CALL_ONCE(t, sendto(fd, data, size, 0, &target->any, target_size)));
}

static void channel_disconnect(Thread *t, Handle descriptor, UNUSED bool is_ipv6)
{
    Address nobody = {.v6 = {.sin6_family = AF_UNSPEC}};
    check_socket(t, connect(descriptor_for_kernel(t, descriptor), &nobody.any, sizeof nobody));
}

static const Native channel_natives[] = {
    NATIVE("receive0(LJIJZ)I", channel_receive),
    NATIVE("send0(LJIJI)I", channel_send),
    NATIVE("disconnect0(LZ)V", channel_disconnect),
};

/* ---- Connected ---- */

static int64_t connected_readv(Thread *t, Handle descriptor, struct iovec *parts, int32_t count)
{
    int fd = descriptor_for_kernel(t, descriptor);
    struct msghdr message = {.msg_iov = parts, .msg_iovlen = count};
    ssize_t result = SYSTEM_WAIT(t, recvmsg(fd, &message, 0));
    if (result >= 0)
        rest_note_input(t);
    return port_unreachable(t, result) ? IO_THROWN : io_read_status(t, result);
}

static int64_t connected_writev(Thread *t, Handle descriptor, struct iovec *parts, int32_t count)
{
    int fd = descriptor_for_kernel(t, descriptor);
    struct msghdr message = {.msg_iov = parts, .msg_iovlen = count};
    ssize_t result = SYSTEM_CALL_ONCE(t, sendmsg(fd, &message, 0));
    return port_unreachable(t, result) ? IO_THROWN : io_status(t, result);
}

static int32_t connected_read(Thread *t, Handle descriptor, void *data, int32_t size)
{
    return connected_readv(t, descriptor, &(struct iovec){data, size}, 1);
}

static int32_t connected_write(Thread *t, Handle descriptor, void *data, int32_t size)
{
    return connected_writev(t, descriptor, &(struct iovec){data, size}, 1);
}

static const Native dispatcher_natives[] = {
    NATIVE("read0(LJI)I", connected_read),
    NATIVE("readv0(LJI)J", connected_readv),
    NATIVE("write0(LJI)I", connected_write),
    NATIVE("writev0(LJI)J", connected_writev),
};

/* ---- Multicast. IPv4 addresses arrive as ints, and IPv6 addresses as arrays. ---- */

/* With is_optional, which is for joining and blocking, an unsupported option returns IO_UNAVAILABLE
 * and does not throw. */
static int32_t request(Thread *t, Handle descriptor, int level, int name, const void *value,
                       socklen_t size, bool is_optional)
{
    if (setsockopt(descriptor_for_kernel(t, descriptor), level, name, value, size) == 0)
        return 0;
    if (is_optional && (errno == ENOPROTOOPT || errno == EOPNOTSUPP))
        return IO_UNAVAILABLE;
    throw_errno_with(t, socket_exception_for(errno), "setsockopt failed");
    return IO_THROWN;
}

static int32_t source_request4(Thread *t, Handle descriptor, int name, uint32_t group,
                               uint32_t interface, uint32_t source, bool is_optional)
{
    struct ip_mreq_source value = {
        .imr_multiaddr = {htonl(group)},
        .imr_interface = {htonl(interface)},
        .imr_sourceaddr = {htonl(source)},
    };
    return request(t, descriptor, IPPROTO_IP, name, &value, sizeof value, is_optional);
}

static int32_t source_request6(Thread *t, Handle descriptor, int name, Handle group, int32_t index,
                               Handle source, bool is_optional)
{
    struct group_source_req value = {.gsr_interface = index};
    *(Address *)&value.gsr_group = address_of_bytes(handle_get(group));
    *(Address *)&value.gsr_source = address_of_bytes(handle_get(source));
    return request(t, descriptor, IPPROTO_IPV6, name, &value, sizeof value, is_optional);
}

static int32_t multicast_join4(Thread *t, bool joins, Handle descriptor, int32_t group,
                               int32_t interface, int32_t source)
{
    journal_obstruct(t->isolate->snapshot.journal, JOINED_A_GROUP);
    if (source) {
        int name = joins ? IP_ADD_SOURCE_MEMBERSHIP : IP_DROP_SOURCE_MEMBERSHIP;
        return source_request4(t, descriptor, name, group, interface, source, joins);
    }
    struct ip_mreq value = {.imr_multiaddr = {htonl(group)}, .imr_interface = {htonl(interface)}};
    int name = joins ? IP_ADD_MEMBERSHIP : IP_DROP_MEMBERSHIP;
    return request(t, descriptor, IPPROTO_IP, name, &value, sizeof value, joins);
}

static int32_t multicast_join6(Thread *t, bool joins, Handle descriptor, Handle group,
                               int32_t index, Handle source)
{
    journal_obstruct(t->isolate->snapshot.journal, JOINED_A_GROUP);
    if (handle_get(source)) {
        int name = joins ? MCAST_JOIN_SOURCE_GROUP : MCAST_LEAVE_SOURCE_GROUP;
        return source_request6(t, descriptor, name, group, index, source, joins);
    }
    struct ipv6_mreq value = {address_of_bytes(handle_get(group)).v6.sin6_addr, index};
    int name = joins ? IPV6_JOIN_GROUP : IPV6_LEAVE_GROUP;
    return request(t, descriptor, IPPROTO_IPV6, name, &value, sizeof value, joins);
}

static int32_t multicast_block4(Thread *t, bool blocks, Handle descriptor, int32_t group,
                                int32_t interface, int32_t source)
{
    int name = blocks ? IP_BLOCK_SOURCE : IP_UNBLOCK_SOURCE;
    return source_request4(t, descriptor, name, group, interface, source, blocks);
}

static int32_t multicast_block6(Thread *t, bool blocks, Handle descriptor, Handle group,
                                int32_t index, Handle source)
{
    int name = blocks ? MCAST_BLOCK_SOURCE : MCAST_UNBLOCK_SOURCE;
    return source_request6(t, descriptor, name, group, index, source, blocks);
}

static int32_t get_interface(Thread *t, Handle descriptor, int level, int name)
{
    int value;
    check_socket(t, socket_get_int(descriptor_for_kernel(t, descriptor), level, name, &value));
    return value;
}

static int32_t multicast_interface4(Thread *t, Handle descriptor)
{
    return (int32_t)ntohl(get_interface(t, descriptor, IPPROTO_IP, IP_MULTICAST_IF));
}

static int32_t multicast_interface6(Thread *t, Handle descriptor)
{
    return get_interface(t, descriptor, IPPROTO_IPV6, IPV6_MULTICAST_IF);
}

static void multicast_set_interface4(Thread *t, Handle descriptor, int32_t interface)
{
    struct in_addr value = {htonl(interface)};
    request(t, descriptor, IPPROTO_IP, IP_MULTICAST_IF, &value, sizeof value, false);
}

static void multicast_set_interface6(Thread *t, Handle descriptor, int32_t index)
{
    request(t, descriptor, IPPROTO_IPV6, IPV6_MULTICAST_IF, &index, sizeof index, false);
}

static const Native multicast_natives[] = {
    NATIVE("joinOrDrop4(ZLIII)I", multicast_join4),
    NATIVE("joinOrDrop6(ZLLIL)I", multicast_join6),
    NATIVE("blockOrUnblock4(ZLIII)I", multicast_block4),
    NATIVE("blockOrUnblock6(ZLLIL)I", multicast_block6),
    NATIVE("getInterface4(L)I", multicast_interface4),
    NATIVE("getInterface6(L)I", multicast_interface6),
    NATIVE("setInterface4(LI)V", multicast_set_interface4),
    NATIVE("setInterface6(LI)V", multicast_set_interface6),
};

const NativeClass datagram_channel_natives[] = {
    NATIVE_CLASS("sun/nio/ch/DatagramChannelImpl", channel_natives),
    NATIVE_CLASS("sun/nio/ch/DatagramDispatcher", dispatcher_natives),
    NATIVE_CLASS("sun/nio/ch/Net", multicast_natives),
    {0},
};
