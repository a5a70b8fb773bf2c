/* interfaces.c: java.net.NetworkInterface.
 *
 * Java sees only the interfaces that have addresses, and lists both interfaces and addresses in
 * reverse order. An address labelled "eth0:1" belongs to eth0, and also to a virtual child of eth0
 * that has that name. A Binding is one address of one interface. */
#include <ifaddrs.h>
#include <net/ethernet.h>
#include <net/if.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "jdk/io/address.h"
#include "jdk/lang/build.h"

typedef struct Binding Binding;

struct Binding {
    const Binding *next;
    char label[IF_NAMESIZE];
    char interface[IF_NAMESIZE];
    Address address;
    Address broadcast; /* Its family is AF_UNSPEC if there is none. */
    int prefix_length;
};

/* ---- Listing addresses, in scratch memory ---- */

static Binding *add_binding(Thread *t, const Binding **list, const char *label)
{
    Binding *binding = scratch_alloc(t, sizeof *binding);
    if (!binding)
        return NULL;
    *binding = (Binding){.next = *list};
    snprintf(binding->label, IF_NAMESIZE, "%s", label);
    snprintf(binding->interface, IF_NAMESIZE, "%.*s", (int)strcspn(label, ":"), label);
    *list = binding;
    return binding;
}

static void add_ipv4_bindings(Thread *t, const Binding **list)
{
    struct ifaddrs *entries;
    if (SYSTEM_CALL(t, getifaddrs(&entries)) < 0) {
        throw_errno_with(t, JDK_SOCKET_EXCEPTION, "getifaddrs() failed");
        return;
    }
    for (const struct ifaddrs *entry = entries; entry; entry = entry->ifa_next) {
        if (!entry->ifa_addr || entry->ifa_addr->sa_family != AF_INET)
            continue;
        Binding *binding = add_binding(t, list, entry->ifa_name);
        if (!binding)
            break;
        binding->address.v4 = *(struct sockaddr_in *)entry->ifa_addr;
        binding->prefix_length =
            __builtin_popcount(((struct sockaddr_in *)entry->ifa_netmask)->sin_addr.s_addr);
        if ((entry->ifa_flags & IFF_BROADCAST) && entry->ifa_broadaddr) {
            /* If no broadcast address is set, getifaddrs gives the interface's own address here. */
            binding->broadcast.v4 = *(struct sockaddr_in *)entry->ifa_broadaddr;
            if (address_same_host(&binding->broadcast, &binding->address))
                binding->broadcast.v4.sin_addr.s_addr = INADDR_ANY;
        }
    }
    freeifaddrs(entries);
}

/* Reads /proc/net/if_inet6, since Java shows addresses in that file's order. A line has the
 * address, index, prefix length, scope and flags, all in hexadecimal, and then the name. */
static void add_ipv6_bindings(Thread *t, const Binding **list)
{
    char *text = read_whole_file(t, "/proc/net/if_inet6", NULL);
    for (char *line; text && (line = strsep(&text, "\n")) && *line;) {
        const char *space = strrchr(line, ' ');
        Binding *binding = space ? add_binding(t, list, space + 1) : NULL;
        if (!binding)
            return;
        struct sockaddr_in6 *address = &binding->address.v6;
        address->sin6_family = AF_INET6;
        for (size_t i = 0; i < sizeof address->sin6_addr; i++, line += 2)
            address->sin6_addr.s6_addr[i] = strtoul((char[]){line[0], line[1], '\0'}, NULL, 16);
        address->sin6_scope_id = strtoul(line, &line, 16);
        binding->prefix_length = (int)strtoul(line, NULL, 16);
    }
}

/* Empty if an exception is pending. */
static const Binding *list_bindings(Thread *t)
{
    const Binding *list = NULL;
    add_ipv4_bindings(t, &list);
    if (!exception_pending(t) && address_ipv6_enabled(t))
        add_ipv6_bindings(t, &list);
    return exception_pending(t) ? NULL : list;
}

/* Whether a binding belongs to the interface or child of this name. */
static bool belongs(const Binding *binding, const char *name)
{
    return strcmp(binding->interface, name) == 0 || strcmp(binding->label, name) == 0;
}

static int32_t count_bindings(const Binding *list, const char *name)
{
    int32_t count = 0;
    for (; list; list = list->next)
        count += belongs(list, name);
    return count;
}

/* The name of the interface (or, given a parent, of the virtual child) that this binding
 * introduces; or NULL. An interface is introduced by the first of its bindings that was found,
 * which is the last in the list. */
static const char *introduced_name(const Binding *binding, const char *parent)
{
    if (parent && (strcmp(binding->interface, parent) != 0 || strcmp(binding->label, parent) == 0))
        return NULL;
    const char *name = parent ? binding->label : binding->interface;
    return count_bindings(binding, name) == 1 ? name : NULL;
}

/* ---- Making objects ---- */

static Object *make_binding(Thread *t, const Binding *binding, Handle interface)
{
    HANDLE_SCOPE(t);
    Handle result = build_object(t, JDK_LOAD(t, "java/net/InterfaceAddress"));
    BUILD_SET(t, result, "address", address_to_inet(t, &binding->address, NULL));
    if (binding->broadcast.any.sa_family == AF_INET)
        BUILD_SET(t, result, "broadcast", address_to_inet(t, &binding->broadcast, NULL));
    if (exception_pending(t))
        return NULL;

    Object *object = handle_get(result);
    JDK_FIELD(object, int16_t, "maskLength") = (int16_t)binding->prefix_length;
    if (address_is_v6(&binding->address)) {
        Object *inet = JDK_GET_REF(t, object, "address");
        Object *holder = JDK_GET_REF(t, inet, "holder6");
        JDK_SET_REF(t, holder, "scope_ifname", handle_get(interface));
    }
    return object;
}

static Object *make_interfaces(Thread *t, const Binding *list, const char *parent_name,
                               Handle parent);

static Object *make_interface(Thread *t, const Binding *list, const char *name)
{
    HANDLE_SCOPE(t);
    int32_t count = count_bindings(list, name);
    Handle result = build_object(t, JDK_LOAD(t, JDK_NETWORK_INTERFACE));
    Handle inets = build_array(t, JDK_LOAD(t, JDK_INET_ADDRESS), count);
    Handle bindings = build_array(t, JDK_LOAD(t, "java/net/InterfaceAddress"), count);
    int32_t index = 0;
    for (const Binding *binding = list; binding && !exception_pending(t); binding = binding->next) {
        Object *made = belongs(binding, name) ? make_binding(t, binding, result) : NULL;
        if (made) {
            array_set(t, handle_get(inets), index, JDK_GET_REF(t, made, "address"));
            array_set(t, handle_get(bindings), index++, made);
        }
    }
    BUILD_SET(t, result, "addrs", handle_get(inets));
    BUILD_SET(t, result, "bindings", handle_get(bindings));
    BUILD_SET(t, result, "name", string_new(t, name));
    BUILD_SET(t, result, "displayName", string_new(t, name));
    BUILD_SET(t, result, "childs", make_interfaces(t, list, name, result));
    if (exception_pending(t))
        return NULL;
    JDK_FIELD(handle_get(result), uint32_t, "index") = if_nametoindex(name);
    JDK_FIELD(handle_get(result), bool, "virtual") = strchr(name, ':') != NULL;
    return handle_get(result);
}

/* The children of one interface or, with no parent, all interfaces. */
static Object *make_interfaces(Thread *t, const Binding *list, const char *parent_name,
                               Handle parent)
{
    int32_t count = 0;
    for (const Binding *binding = list; binding; binding = binding->next)
        count += introduced_name(binding, parent_name) != NULL;
    Handle array = build_array(t, JDK_LOAD(t, JDK_NETWORK_INTERFACE), count);

    int32_t index = 0;
    for (const Binding *binding = list; binding && !exception_pending(t); binding = binding->next) {
        const char *name = introduced_name(binding, parent_name);
        Object *made = name ? make_interface(t, list, name) : NULL;
        if (made) {
            JDK_SET_REF(t, made, "parent", handle_get(parent));
            array_set(t, handle_get(array), index++, made);
        }
    }
    return exception_pending(t) ? NULL : handle_get(array);
}

static Object *interface_all(Thread *t)
{
    const Binding *list = list_bindings(t);
    return list ? make_interfaces(t, list, NULL, handle_new(t, NULL)) : NULL;
}

static Object *find_interface(Thread *t, const char *name)
{
    const Binding *list = name ? list_bindings(t) : NULL;
    return count_bindings(list, name) ? make_interface(t, list, name) : NULL;
}

static Object *interface_by_name(Thread *t, Handle name)
{
    return find_interface(t, string_to_utf8(t, handle_get(name), NULL));
}

static Object *interface_by_index(Thread *t, int32_t index)
{
    char name[IF_NAMESIZE];
    return find_interface(t, if_indextoname(index, name));
}

static const Binding *find_binding(const Thread *t, const Binding *list, Handle inet)
{
    Address address = address_of(t, handle_get(inet));
    while (list && !address_same_host(&list->address, &address))
        list = list->next;
    return list;
}

static Object *interface_by_address(Thread *t, Handle inet)
{
    const Binding *list = list_bindings(t);
    const Binding *binding = find_binding(t, list, inet);
    return binding ? make_interface(t, list, binding->interface) : NULL;
}

static bool interface_has_address(Thread *t, Handle inet)
{
    return find_binding(t, list_bindings(t), inet) != NULL;
}

/* ---- Properties ---- */

/* Makes an ioctl request about the named interface. If this throws, the answer in the result is
 * zero. */
static struct ifreq ask(Thread *t, Handle name, unsigned long question, const char *failure)
{
    struct ifreq request = {0};
    if (!handle_get(name)) {
        exception_throw(t, JDK_NULL_POINTER_EXCEPTION, "network interface name is NULL");
        return request;
    }
    string_copy_utf8(t, handle_get(name), request.ifr_name, sizeof request.ifr_name);
    int fd = socket(AF_INET, SOCK_DGRAM | SOCK_CLOEXEC, 0);
    if (fd < 0) {
        throw_errno_with(t, JDK_SOCKET_EXCEPTION, "IPV4 Socket creation failed");
        return request;
    }
    if (ioctl(fd, question, &request) < 0)
        throw_errno_with(t, JDK_SOCKET_EXCEPTION, failure);
    close(fd);
    return request;
}

#define FLAG_NATIVE(function, flags)                                                             \
    static bool function(Thread *t, Handle name, UNUSED int32_t index)                           \
    {                                                                                            \
        return (ask(t, name, SIOCGIFFLAGS, "getFlags() failed").ifr_flags & (flags)) == (flags); \
    }

FLAG_NATIVE(interface_is_up, IFF_UP | IFF_RUNNING)
FLAG_NATIVE(interface_is_loopback, IFF_LOOPBACK)
FLAG_NATIVE(interface_is_point_to_point, IFF_POINTOPOINT)
FLAG_NATIVE(interface_has_multicast, IFF_MULTICAST)

static int32_t interface_mtu(Thread *t, Handle name, UNUSED int32_t index)
{
    return ask(t, name, SIOCGIFMTU, "ioctl(SIOCGIFMTU) failed").ifr_mtu;
}

static Object *interface_hardware_address(Thread *t, UNUSED Handle inet_bytes, Handle name,
                                          UNUSED int32_t index)
{
    static const char none[ETH_ALEN];
    struct ifreq answer = ask(t, name, SIOCGIFHWADDR, "ioctl(SIOCGIFHWADDR) failed");
    const char *bytes = answer.ifr_hwaddr.sa_data;
    return memcmp(bytes, none, ETH_ALEN) == 0 ? NULL : heap_alloc_bytes(t, bytes, ETH_ALEN);
}

static const Native natives[] = {
    NATIVE("getAll()L", interface_all),
    NATIVE("getByName0(L)L", interface_by_name),
    NATIVE("getByIndex0(I)L", interface_by_index),
    NATIVE("getByInetAddress0(L)L", interface_by_address),
    NATIVE("boundInetAddress0(L)Z", interface_has_address),
    NATIVE("isUp0(LI)Z", interface_is_up),
    NATIVE("isLoopback0(LI)Z", interface_is_loopback),
    NATIVE("isP2P0(LI)Z", interface_is_point_to_point),
    NATIVE("supportsMulticast0(LI)Z", interface_has_multicast),
    NATIVE("getMTU0(LI)I", interface_mtu),
    NATIVE("getMacAddr0(LLI)L", interface_hardware_address),
    NATIVE_NOTHING("init()V"),
};

const NativeClass interface_natives[] = {
    NATIVE_CLASS(JDK_NETWORK_INTERFACE, natives),
    {0},
};
