/* net_settings.c: Linux's own socket options (jdk.net), and the machine's settings (sun.net). */
#include <limits.h>
#include <netinet/tcp.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "jdk/io/socket.h"

/* ---- LinuxSocketOptions ---- */

static void check_option(Thread *t, int result)
{
    if (result == 0)
        return;
    if (errno == ENOPROTOOPT)
        exception_throw(t, JDK_UNSUPPORTED_OPERATION_EXCEPTION, "unsupported socket option");
    else
        throw_errno(t, JDK_SOCKET_EXCEPTION);
}

static int get_option(Thread *t, int fd, int level, int name)
{
    int value;
    check_option(t, socket_get_int(fd, level, name, &value));
    return value;
}

#define TCP_OPTION(function, type, name)                               \
    static type get_##function(Thread *t, int32_t fd)                  \
    {                                                                  \
        return get_option(t, fd, IPPROTO_TCP, name);                   \
    }                                                                  \
    static void set_##function(Thread *t, int32_t fd, type value)      \
    {                                                                  \
        check_option(t, socket_set_int(fd, IPPROTO_TCP, name, value)); \
    }

TCP_OPTION(keep_alive_probes, int32_t, TCP_KEEPCNT)
TCP_OPTION(keep_alive_time, int32_t, TCP_KEEPIDLE)
TCP_OPTION(keep_alive_interval, int32_t, TCP_KEEPINTVL)
TCP_OPTION(quick_ack, bool, TCP_QUICKACK)

static int32_t get_napi_id(Thread *t, int32_t fd)
{
    return get_option(t, fd, SOL_SOCKET, SO_INCOMING_NAPI_ID);
}

static bool get_dont_fragment(Thread *t, int32_t fd, bool is_ipv6)
{
    return (is_ipv6 ? get_option(t, fd, IPPROTO_IPV6, IPV6_MTU_DISCOVER)
                    : get_option(t, fd, IPPROTO_IP, IP_MTU_DISCOVER)) == IP_PMTUDISC_DO;
}

/* A socket of IPv6 may send datagrams of IPv4 too. */
static void set_dont_fragment(Thread *t, int32_t fd, bool is_on, bool is_ipv6)
{
    int value = is_on ? IP_PMTUDISC_DO : IP_PMTUDISC_DONT;
    int result = is_ipv6 ? socket_set_int(fd, IPPROTO_IPV6, IPV6_MTU_DISCOVER, value) : 0;
    check_option(t, result < 0 ? result : socket_set_int(fd, IPPROTO_IP, IP_MTU_DISCOVER, value));
}

CONSTANT_NATIVE(option_supported, true)

/* The user is in the upper half, and the group in the lower. */
static int64_t get_peer_credentials(Thread *t, int32_t fd)
{
    struct ucred peer = {0};
    int result = getsockopt(fd, SOL_SOCKET, SO_PEERCRED, &peer, &(socklen_t){sizeof peer});
    if (result == 0 && peer.uid == (uid_t)-1) {
        errno = ENOTCONN;
        result = -1;
    }
    check_option(t, result);
    return (int64_t)((uint64_t)peer.uid << 32 | peer.gid);
}

static const Native option_natives[] = {
    NATIVE("getTcpKeepAliveProbes0(I)I", get_keep_alive_probes),
    NATIVE("setTcpKeepAliveProbes0(II)V", set_keep_alive_probes),
    /* As earlier updates of JDK 17 spell it. */
    NATIVE("getTcpkeepAliveProbes0(I)I", get_keep_alive_probes),
    NATIVE("setTcpkeepAliveProbes0(II)V", set_keep_alive_probes),
    NATIVE("getTcpKeepAliveTime0(I)I", get_keep_alive_time),
    NATIVE("setTcpKeepAliveTime0(II)V", set_keep_alive_time),
    NATIVE("getTcpKeepAliveIntvl0(I)I", get_keep_alive_interval),
    NATIVE("setTcpKeepAliveIntvl0(II)V", set_keep_alive_interval),
    NATIVE("getQuickAck0(I)Z", get_quick_ack),
    NATIVE("setQuickAck0(IZ)V", set_quick_ack),
    NATIVE("getIncomingNapiId0(I)I", get_napi_id),
    NATIVE("getIpDontFragment0(IZ)Z", get_dont_fragment),
    NATIVE("setIpDontFragment0(IZZ)V", set_dont_fragment),
    NATIVE("getSoPeerCred0(I)J", get_peer_credentials),
    NATIVE("keepAliveOptionsSupported0()Z", option_supported),
    NATIVE("quickAckSupported0()Z", option_supported),
    NATIVE("incomingNapiIdSupported0()Z", option_supported),
};

/* ---- sun.net ---- */

/* One end of the range of ephemeral ports, or -1 if it is not known. */
static int32_t port_range_end(Thread *t, bool is_upper)
{
    char *text = read_whole_file(t, "/proc/sys/net/ipv4/ip_local_port_range", NULL);
    if (!text)
        return -1;
    long lower = strtol(text, &text, 10);
    return is_upper ? strtol(text, NULL, 10) : lower;
}

static int32_t ports_lower(Thread *t)
{
    return port_range_end(t, false);
}

static int32_t ports_upper(Thread *t)
{
    return port_range_end(t, true);
}

static const Native port_natives[] = {
    NATIVE("getLower0()I", ports_lower),
    NATIVE("getUpper0()I", ports_upper),
};

static Object *resolver_own_domain(Thread *t)
{
    char name[HOST_NAME_MAX + 1];
    const char *dot = gethostname(name, sizeof name) == 0 ? strchr(name, '.') : NULL;
    return dot ? string_new(t, dot + 1) : NULL;
}

static const Native resolver_natives[] = {
    NATIVE("fallbackDomain0()L", resolver_own_domain),
};

/* java takes the system's proxies from a GNOME desktop. These natives answer as on a machine
 * without GNOME. */
static const Native proxy_natives[] = {
    NATIVE_NOTHING("init()Z"),
    NATIVE_NOTHING("getSystemProxies(LL)L"),
};

/* Linux has no Sockets Direct Protocol, and would fail with the same error. */
static int32_t sdp_refuse(Thread *t)
{
    errno = EAFNOSUPPORT;
    return check_io(t, -1);
}

static const Native sdp_natives[] = {
    NATIVE("create0()I", sdp_refuse),
    NATIVE("convert0(I)V", sdp_refuse),
};

const NativeClass net_setting_natives[] = {
    NATIVE_CLASS("jdk/net/LinuxSocketOptions", option_natives),
    NATIVE_CLASS("sun/net/PortConfig", port_natives),
    NATIVE_CLASS("sun/net/dns/ResolverConfigurationImpl", resolver_natives),
    NATIVE_CLASS("sun/net/spi/DefaultProxySelector", proxy_natives),
    NATIVE_CLASS("sun/net/sdp/SdpSupport", sdp_natives),
    {0},
};
