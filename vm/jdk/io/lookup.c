/* lookup.c: host names and their addresses.
 *
 * The resolver cannot be interrupted. So each lookup runs on a thread of its own, outside the
 * isolate, and if the isolate is killed meanwhile, that thread is left to finish alone. */
#include <limits.h>
#include <netdb.h>
#include <semaphore.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "jdk/io/address.h"
#include "jdk/lang/build.h"

#define JDK_UNKNOWN_HOST_EXCEPTION "java/net/UnknownHostException"

/* The characteristics of an InetAddressResolver.LookupPolicy. */
enum { WANTS_IPV4 = 1, WANTS_IPV6 = 2, IPV4_FIRST = 4, IPV6_FIRST = 8 };

typedef struct {
    _Atomic int owners;
    sem_t done;
    bool is_reverse; /* From address to name. Otherwise address holds only the family wanted. */
    Address address;
    char name[NI_MAXHOST];
    struct addrinfo *answers;
    int status;
    int system_error;
} Lookup;

static void lookup_release(Lookup *lookup)
{
    if (--lookup->owners > 0)
        return;
    if (lookup->answers)
        freeaddrinfo(lookup->answers);
    sem_destroy(&lookup->done);
    free(lookup);
}

static void *resolve(void *argument)
{
    /* Sharing the isolate's descriptors would keep them open after it has gone. */
    close_range(STDERR_FILENO + 1, ~0U, CLOSE_RANGE_UNSHARE);

    Lookup *lookup = argument;
    struct addrinfo hints = {.ai_family = lookup->address.any.sa_family,
                             .ai_socktype = SOCK_STREAM};
    if (lookup->is_reverse) {
        lookup->status = getnameinfo(&lookup->address.any, address_size(&lookup->address),
                                     lookup->name, sizeof lookup->name, NULL, 0, NI_NAMEREQD);
    } else {
        lookup->status = getaddrinfo(lookup->name, NULL, &hints, &lookup->answers);
    }
    lookup->system_error = errno;
    sem_post(&lookup->done);
    lookup_release(lookup);
    return NULL;
}

/* Looks up name, or if that is NULL the address. The caller releases the result, which is NULL if
 * an exception is pending. */
static Lookup *look_up(Thread *t, const char *name, Address address)
{
    Lookup *lookup = calloc(1, sizeof *lookup);
    if (!lookup) {
        exception_throw_out_of_memory(t, "Native heap allocation failed");
        return NULL;
    }
    sem_init(&lookup->done, 0, 0);
    lookup->owners = 1;
    lookup->is_reverse = !name;
    lookup->address = address;
    if (name && !memccpy(lookup->name, name, '\0', sizeof lookup->name)) {
        lookup->status = EAI_NONAME;
        return lookup;
    }

    pthread_t thread;
    lookup->owners = 2;
    if (atoll_thread_create(&thread, resolve, lookup) == 0) {
        pthread_detach(thread);
        SYSTEM_CALL(t, sem_wait(&lookup->done));
    } else {
        lookup->owners = 1;
        exception_throw_out_of_memory(t, "unable to create native thread");
    }
    if (!exception_pending(t))
        return lookup;
    lookup_release(lookup);
    return NULL;
}

static Address answer_address(const struct addrinfo *answer)
{
    Address address = {.v6 = {0}};
    memcpy(&address, answer->ai_addr, answer->ai_addrlen);
    return address;
}

static bool is_repeated(const struct addrinfo *answers, const struct addrinfo *answer)
{
    Address address = answer_address(answer);
    for (; answers != answer; answers = answers->ai_next) {
        Address earlier = answer_address(answers);
        if (address_same_host(&address, &earlier))
            return true;
    }
    return false;
}

/* Addresses of the preferred family come first. Otherwise the resolver's order is kept. */
static Object *answers_to_array(Thread *t, const struct addrinfo *answers, Handle name,
                                int32_t policy)
{
    int32_t count = 0;
    for (const struct addrinfo *answer = answers; answer; answer = answer->ai_next)
        count += !is_repeated(answers, answer);
    const Class *cls = JDK_LOAD(t, JDK_INET_ADDRESS);
    Handle array = build_array(t, cls, count);
    if (exception_pending(t))
        return NULL;

    int32_t index = 0;
    for (int pass = 0; pass < 2; pass++) {
        for (const struct addrinfo *answer = answers; answer; answer = answer->ai_next) {
            Address address = answer_address(answer);
            bool is_preferred = !(policy & (address_is_v6(&address) ? IPV4_FIRST : IPV6_FIRST));
            if (is_preferred != (pass == 0) || is_repeated(answers, answer))
                continue;
            if (!build_element(t, array, index++, address_to_inet(t, &address, handle_get(name))))
                return NULL;
        }
    }
    return handle_get(array);
}

static Object *lookup_addresses(Thread *t, UNUSED Handle self, Handle name, int32_t policy)
{
    int32_t wanted = policy & (WANTS_IPV4 | WANTS_IPV6);
    sa_family_t family = wanted == WANTS_IPV4   ? AF_INET
                         : wanted == WANTS_IPV6 ? AF_INET6
                                                : AF_UNSPEC;
    const char *text =
        exception_require(t, name) ? string_to_utf8(t, handle_get(name), NULL) : NULL;
    Lookup *lookup = text ? look_up(t, text, (Address){.any.sa_family = family}) : NULL;
    if (!lookup)
        return NULL;
    Object *array = NULL;
    if (lookup->status == 0) {
        array = answers_to_array(t, lookup->answers, name, policy);
    } else {
        exception_throw(t, JDK_UNKNOWN_HOST_EXCEPTION, "%s: %s", text,
                        lookup->status == EAI_SYSTEM ? strerror(lookup->system_error)
                                                     : gai_strerror(lookup->status));
    }
    lookup_release(lookup);
    return array;
}

static Object *lookup_ipv4_addresses(Thread *t, Handle self, Handle name)
{
    return lookup_addresses(t, self, name, WANTS_IPV4);
}

/* Java 17 has no policies, only a preference for IPv4, for IPv6 or for the resolver's order. */
static Object *lookup_all_addresses(Thread *t, Handle self, Handle name)
{
    const Class *cls = JDK_LOAD(t, JDK_INET_ADDRESS);
    if (!cls)
        return NULL;
    int32_t preference = *(int32_t *)native_static(t, cls, "preferIPv6Address");
    int32_t order = preference == 0 ? IPV4_FIRST : preference == 1 ? IPV6_FIRST : 0;
    return lookup_addresses(t, self, name, WANTS_IPV4 | WANTS_IPV6 | order);
}

static Object *lookup_name(Thread *t, UNUSED Handle self, Handle bytes)
{
    Lookup *lookup = look_up(t, NULL, address_of_bytes(handle_get(bytes)));
    if (!lookup)
        return NULL;
    Object *name = NULL;
    if (lookup->status == 0)
        name = string_new(t, lookup->name);
    else
        exception_throw_plain(t, JDK_UNKNOWN_HOST_EXCEPTION);
    lookup_release(lookup);
    return name;
}

static Object *lookup_own_name(Thread *t, UNUSED Handle self)
{
    char name[HOST_NAME_MAX + 1];
    return string_new(t, gethostname(name, sizeof name) == 0 ? name : "localhost");
}

static const Native ipv4_natives[] = {
    NATIVE("lookupAllHostAddr(L)L", lookup_ipv4_addresses),
    NATIVE("getHostByAddr(L)L", lookup_name),
    NATIVE("getLocalHostName()L", lookup_own_name),
};

static const Native ipv6_natives[] = {
    NATIVE("lookupAllHostAddr(L)L", lookup_all_addresses),
    NATIVE("lookupAllHostAddr(LI)L", lookup_addresses),
    NATIVE("getHostByAddr(L)L", lookup_name),
    NATIVE("getLocalHostName()L", lookup_own_name),
};

const NativeClass lookup_natives[] = {
    NATIVE_CLASS("java/net/Inet4AddressImpl", ipv4_natives),
    NATIVE_CLASS("java/net/Inet6AddressImpl", ipv6_natives),
    {0},
};
