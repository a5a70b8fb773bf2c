#include "jdk/io/address.h"

#include <string.h>
#include <unistd.h>

enum { MAPPED_PREFIX_BYTES = 12 };

/* Maps an IPv4 address into IPv6. The wildcard becomes IPv6's wildcard, which covers both
 * families. */
static Address address_mapped(Address address)
{
    Address mapped = {.v6 = {.sin6_family = AF_INET6}};
    if (address.v4.sin_addr.s_addr != INADDR_ANY) {
        uint8_t *bytes = mapped.v6.sin6_addr.s6_addr;
        memset(bytes + MAPPED_PREFIX_BYTES - 2, 0xff, 2);
        memcpy(bytes + MAPPED_PREFIX_BYTES, &address.v4.sin_addr, 4);
    }
    return mapped;
}

Address address_of_bytes(const Object *bytes)
{
    Address address = {.v6 = {.sin6_family = AF_INET6}};
    if (array_length(bytes) == sizeof address.v6.sin6_addr) {
        memcpy(&address.v6.sin6_addr, ARRAY_DATA(bytes, uint8_t), sizeof address.v6.sin6_addr);
    } else {
        address.v4.sin_family = AF_INET;
        memcpy(&address.v4.sin_addr, ARRAY_DATA(bytes, uint8_t), sizeof address.v4.sin_addr);
    }
    return address;
}

Address address_of(const Thread *t, const Object *inet)
{
    if (native_class_is(object_class(inet), "java/net/Inet6Address")) {
        const Object *holder = JDK_GET_REF(t, inet, "holder6");
        Address address = address_of_bytes(JDK_GET_REF(t, holder, "ipaddress"));
        address.v6.sin6_scope_id = JDK_FIELD(holder, uint32_t, "scope_id");
        return address;
    }
    const Object *holder = JDK_GET_REF(t, inet, "holder");
    Address address = {.v6 = {.sin6_family = AF_INET}};
    address.v4.sin_addr.s_addr = htonl(JDK_FIELD(holder, uint32_t, "address"));
    return address;
}

/* InetAddress remembers the answer of factory_ipv6_supported through the class of its `impl`. */
bool address_ipv6_enabled(Thread *t)
{
    const Class *cls = JDK_LOAD(t, JDK_INET_ADDRESS);
    const Object *helper = cls ? ref_decode(t, *(Ref *)native_static(t, cls, "impl")) : NULL;
    return helper && native_class_is(object_class(helper), "java/net/Inet6AddressImpl");
}

bool address_for_socket(Thread *t, Handle inet, int port, bool prefer_ipv6, Address *address)
{
    bool has_ipv6 = address_ipv6_enabled(t);
    if (exception_pending(t) || !exception_require(t, inet))
        return false;
    *address = address_of(t, handle_get(inet));
    if (address_is_v6(address) && !has_ipv6) {
        exception_throw(t, JDK_SOCKET_EXCEPTION, "Protocol family unavailable");
        return false;
    }
    if (!address_is_v6(address) && has_ipv6 && prefer_ipv6)
        *address = address_mapped(*address);
    address->v4.sin_port = htons(port);
    return true;
}

Object *address_to_inet(Thread *t, const Address *address, Object *name)
{
    Address plain = address_unmapped(*address);
    if (!address_is_v6(&plain)) {
        return call_new(t, "java/net/Inet4Address", "(Ljava/lang/String;I)V", name,
                        (int)ntohl(plain.v4.sin_addr.s_addr));
    }
    HANDLE_SCOPE(t);
    Handle host = handle_new(t, name);
    Object *bytes = heap_alloc_bytes(t, &plain.v6.sin6_addr, sizeof plain.v6.sin6_addr);
    int scope = plain.v6.sin6_scope_id ? (int)plain.v6.sin6_scope_id : -1;
    return call_new(t, "java/net/Inet6Address", "(Ljava/lang/String;[BI)V", handle_get(host), bytes,
                    scope);
}

/* Reads the table of properties itself, so that no security manager refuses. */
static bool prefers_ipv4_stack(Thread *t)
{
    const Class *system = JDK_LOAD(t, "java/lang/System");
    Object *key = system ? string_new(t, "java.net.preferIPv4Stack") : NULL;
    if (!key)
        return false;
    Object *properties = ref_decode(t, *(Ref *)native_static(t, system, "props"));
    Object *value =
        call_virtual(t, properties, "getProperty", "(Ljava/lang/String;)Ljava/lang/String;", key).l;
    char text[8] = "";
    if (value)
        string_copy_utf8(t, value, text, sizeof text);
    return strcasecmp(text, "true") == 0;
}

static bool factory_ipv6_supported(Thread *t)
{
    if (prefers_ipv4_stack(t) || exception_pending(t))
        return false;

    /* A program that inetd has started on an IPv4 socket stays with that family. */
    Address inherited = {0};
    socklen_t size = sizeof inherited;
    if (getsockname(STDIN_FILENO, &inherited.any, &size) == 0 && inherited.any.sa_family == AF_INET)
        return false;
    const char *addresses = read_whole_file(t, "/proc/net/if_inet6", NULL);
    return addresses && *addresses;
}

static bool factory_ipv4_supported(void)
{
    int fd = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
    if (fd < 0)
        return errno != EAFNOSUPPORT;
    close(fd);
    return true;
}

static const Native factory_natives[] = {
    NATIVE("isIPv4Available()Z", factory_ipv4_supported),
    NATIVE("isIPv6Supported()Z", factory_ipv6_supported),
};

static const Native init_natives[] = {
    NATIVE_NOTHING("init()V"),
};

/* NativeSocketAddress writes an Address from Java, and asks for its layout. */
#define ADDRESS_LAYOUT(X)                                     \
    X(AFINET, AF_INET)                                        \
    X(AFINET6, AF_INET6)                                      \
    X(sizeofSockAddr4, sizeof(struct sockaddr_in))            \
    X(sizeofSockAddr6, sizeof(struct sockaddr_in6))           \
    X(sizeofFamily, sizeof(sa_family_t))                      \
    X(offsetFamily, offsetof(Address, any.sa_family))         \
    X(offsetSin4Port, offsetof(Address, v4.sin_port))         \
    X(offsetSin4Addr, offsetof(Address, v4.sin_addr))         \
    X(offsetSin6Port, offsetof(Address, v6.sin6_port))        \
    X(offsetSin6Addr, offsetof(Address, v6.sin6_addr))        \
    X(offsetSin6ScopeId, offsetof(Address, v6.sin6_scope_id)) \
    X(offsetSin6FlowInfo, offsetof(Address, v6.sin6_flowinfo))

#define AS_FUNCTION(name, value) CONSTANT_NATIVE(layout_##name, value)
ADDRESS_LAYOUT(AS_FUNCTION)

#define AS_NATIVE(name, value) NATIVE(#name "()I", layout_##name),
static const Native layout_natives[] = {ADDRESS_LAYOUT(AS_NATIVE)};

const NativeClass address_natives[] = {
    NATIVE_CLASS("java/net/InetAddressImplFactory", factory_natives),
    NATIVE_CLASS(JDK_INET_ADDRESS, factory_natives),
    NATIVE_CLASS(JDK_INET_ADDRESS, init_natives),
    NATIVE_CLASS("java/net/Inet4Address", init_natives),
    NATIVE_CLASS("java/net/Inet6Address", init_natives),
    NATIVE_CLASS("sun/nio/ch/NativeSocketAddress", layout_natives),
    {0},
};
