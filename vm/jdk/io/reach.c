/* reach.c: InetAddress.isReachable. It pings if the process may, and otherwise tries TCP's echo
 * port, where a refusal is as good as an answer. */
#include <netinet/icmp6.h>
#include <netinet/ip.h>
#include <netinet/ip_icmp.h>
#include <poll.h>
#include <string.h>
#include <sys/param.h>
#include <unistd.h>

#include "jdk/io/socket.h"
#include "os/clock.h"

enum { ECHO_PORT = 7 };

/* An echo request or reply, in either family. */
typedef struct {
    uint8_t type;
    uint8_t code;
    uint16_t checksum;
    uint16_t id;
    uint16_t sequence;
} Echo;

/* Returns 1 if the socket is ready, 0 if the time is up, or -1 if the isolate is being killed. */
static int await_ready(Thread *t, int fd, short events, int64_t deadline)
{
    int result;
    do {
        result = socket_poll(t, fd, events, deadline);
    } while (result < 0 && errno == EINTR && !exception_pending(t));
    return exception_pending(t) ? -1 : result;
}

static bool is_no_route(int error)
{
    return error == ENETUNREACH || error == EHOSTUNREACH || error == EINVAL ||
           error == EADDRNOTAVAIL || error == EAFNOSUPPORT;
}

static bool receive_reply(int fd, const Address *target, uint16_t id)
{
    uint8_t packet[128] = {0};
    Address sender = {.v6 = {0}};
    socklen_t sender_size = sizeof sender;
    ssize_t size = recvfrom(fd, packet, sizeof packet, 0, &sender.any, &sender_size);

    /* An IPv4 packet arrives with its IP header, whose first byte gives its length in words. */
    size_t start = address_is_v6(target) ? 0 : 4 * (packet[0] & 0xf);
    Echo reply;
    memcpy(&reply, packet + start, sizeof reply);
    bool to_anyone = address_is_v6(target) ? IN6_IS_ADDR_UNSPECIFIED(&target->v6.sin6_addr)
                                           : target->v4.sin_addr.s_addr == INADDR_ANY;
    return size >= (ssize_t)(start + sizeof reply) && reply.id == id &&
           reply.type == (address_is_v6(target) ? ICMP6_ECHO_REPLY : ICMP_ECHOREPLY) &&
           (to_anyone || address_same_host(&sender, target));
}

/* Sends a request every second. */
static bool ping(Thread *t, int fd, const Address *target, int64_t deadline)
{
    uint8_t type = address_is_v6(target) ? ICMP6_ECHO_REQUEST : ICMP_ECHO;
    Echo request = {.type = type, .id = (uint16_t)gettid()};
    do {
        request.sequence++;
        uint32_t sum = (uint32_t)htons(type << 8) + request.id + request.sequence;
        sum = (sum & 0xffff) + (sum >> 16);
        request.checksum = (uint16_t) ~(sum + (sum >> 16)); /* For IPv6 the kernel sets its own. */
        if (sendto(fd, &request, sizeof request, 0, &target->any, address_size(target)) < 0) {
            if (!is_no_route(errno))
                throw_errno_with(t, JDK_SOCKET_EXCEPTION, "Can't send ICMP packet");
            return false;
        }
        int64_t next_request = clock_after(1, NS_PER_SECOND);
        while (await_ready(t, fd, POLLIN, MIN(deadline, next_request)) > 0) {
            if (receive_reply(fd, target, request.id))
                return true;
        }
    } while (clock_now() < deadline && !exception_pending(t));
    return false;
}

static bool knock(Thread *t, int fd, Address target, int64_t deadline)
{
    target.v4.sin_port = htons(ECHO_PORT);
    if (connect(fd, &target.any, address_size(&target)) == 0 || errno == ECONNREFUSED)
        return true;
    if (errno != EINPROGRESS) {
        if (!is_no_route(errno))
            throw_errno_with(t, "java/net/ConnectException", "connect failed");
        return false;
    }
    return await_ready(t, fd, POLLOUT, deadline) > 0 &&
           (socket_connect_result(fd) == 0 || errno == ECONNREFUSED);
}

static Address scoped_address(Handle bytes, int32_t scope)
{
    Address address = address_of_bytes(handle_get(bytes));
    if (address_is_v6(&address))
        address.v6.sin6_scope_id = MAX(scope, 0);
    return address;
}

static bool reach(Thread *t, UNUSED Handle self, Handle target_bytes, int32_t scope, int32_t millis,
                  Handle source_bytes, int32_t hops, int32_t source_scope)
{
    Address target = scoped_address(target_bytes, scope);
    bool is_v6 = address_is_v6(&target);
    int family = target.any.sa_family;
    int flags = SOCK_NONBLOCK | SOCK_CLOEXEC;
    int fd = socket(family, SOCK_RAW | flags, is_v6 ? IPPROTO_ICMPV6 : IPPROTO_ICMP);
    bool can_ping = fd >= 0;
    if (!can_ping)
        fd = socket(family, SOCK_STREAM | flags, 0);
    if (fd < 0) {
        throw_errno_with(t, JDK_SOCKET_EXCEPTION, "Can't create socket");
        return false;
    }

    if (hops > 0)
        socket_set_int(fd, is_v6 ? IPPROTO_IPV6 : IPPROTO_IP, is_v6 ? IPV6_UNICAST_HOPS : IP_TTL,
                       hops);
    if (handle_get(source_bytes)) {
        Address source = scoped_address(source_bytes, source_scope);
        if (bind(fd, &source.any, address_size(&source)) < 0)
            throw_errno_with(t, JDK_SOCKET_EXCEPTION, "Can't bind socket");
    }
    int64_t deadline = clock_after(millis, NS_PER_MS);
    bool is_reachable = !exception_pending(t) && (can_ping ? ping(t, fd, &target, deadline)
                                                           : knock(t, fd, target, deadline));
    close(fd);
    return is_reachable;
}

static bool reach_ipv4(Thread *t, Handle self, Handle target, int32_t millis, Handle source,
                       int32_t hops)
{
    return array_length(handle_get(target)) == sizeof(struct in_addr) &&
           reach(t, self, target, 0, millis, source, hops, 0);
}

static const Native ipv4_natives[] = {
    NATIVE("isReachable0(LILI)Z", reach_ipv4),
};

static const Native ipv6_natives[] = {
    NATIVE("isReachable0(LIILII)Z", reach),
};

const NativeClass reach_natives[] = {
    NATIVE_CLASS("java/net/Inet4AddressImpl", ipv4_natives),
    NATIVE_CLASS("java/net/Inet6AddressImpl", ipv6_natives),
    {0},
};
