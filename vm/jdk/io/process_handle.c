/* process_handle.c: java.lang.ProcessHandleImpl, from /proc.
 *
 * A process is known by its id and its start time, since ids are reused. A hosted isolate does not
 * see the processes that other isolates have started, and cannot signal the host. The isolate
 * appears as a child of the host, and as the parent of the processes that it starts. Other isolates
 * are not listed; given the id of one, it learns only whether that isolate is alive. */
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/commons.h"
#include "base/kernel_file.h"
#include "jdk/io/children.h"
#include "jdk/io/directory.h"
#include "jdk/io/own_process.h"
#include "jdk/io/users.h"
#include "jdk/lang/build.h"
#include "os/clock.h"
#include "runtime/resources/notices.h"

/* A start time that matches any process. */
enum { ANY_START = 0 };

typedef struct {
    pid_t parent;
    int64_t start_millis;
    int64_t cpu_ns;
} Status;

/* Read once: the kernel's boot time moves when the clock is set, and start times must stay
 * fixed. */
static int64_t boot_millis(Thread *t)
{
    static _Atomic int64_t boot_time;
    if (!boot_time) {
        const char *text = read_whole_file(t, "/proc/stat", NULL);
        const char *line = text ? strstr(text, "\nbtime ") : NULL;
        if (line)
            boot_time = strtoll(line + strlen("\nbtime "), NULL, 10) * 1000;
    }
    return boot_time;
}

static int64_t millis_at_tick(Thread *t, int64_t ticks_since_boot)
{
    return boot_millis(t) + ticks_since_boot * kernel_tick_ns() / NS_PER_MS;
}

static char *read_process_file(Thread *t, int64_t pid, const char *name, size_t *size)
{
    char path[64];
    snprintf(path, sizeof path, "/proc/%lld/%s", (long long)pid, name);
    return exception_pending(t) ? NULL : read_whole_file(t, path, size);
}

static bool read_status(Thread *t, int64_t pid, Status *status)
{
    /* Fields are numbered as in proc(5). The second is the command's name in parentheses, which may
     * itself hold spaces and parentheses. */
    enum { PARENT = 4, USER_TICKS = 14, SYSTEM_TICKS = 15, START_TICKS = 22 };
    HANDLE_SCOPE(t);
    char *text = read_process_file(t, pid, "stat", NULL);
    text = text ? strrchr(text, ')') : NULL;
    if (!text || strlen(text) < strlen(") S"))
        return false;
    text += strlen(") S");
    int64_t fields[START_TICKS + 1];
    for (int i = PARENT; i <= START_TICKS; i++)
        fields[i] = strtoll(text, &text, 10);

    status->parent = (pid_t)fields[PARENT];
    status->start_millis = millis_at_tick(t, fields[START_TICKS]);
    status->cpu_ns = (fields[USER_TICKS] + fields[SYSTEM_TICKS]) * kernel_tick_ns();
    return true;
}

static bool is_own_child(const Thread *t, pid_t pid, Status status)
{
    return status.parent == getpid() && children_include(t, pid);
}

/* A cell leads a session. A child of an isolate leads one only if it has gone out of its way. */
static bool is_cell(pid_t pid, Status status)
{
    return status.parent == commons_server() && getsid(pid) == pid;
}

/* Whether a process belongs to another isolate: it descends from the server or a cell through a
 * child that this isolate did not start. */
static bool is_neighbours(Thread *t, pid_t pid, Status status)
{
    if (options_stand_alone(t->isolate->options) || is_cell(pid, status))
        return false;
    while (status.parent != getpid()) {
        if (pid == t->isolate->resources.pid.number) /* A caller that an isolate has started. */
            return false;
        if (status.parent == commons_server())
            return true;
        pid = status.parent;
        if (pid <= 1 || !read_status(t, pid, &status))
            return false;
    }
    return !children_include(t, pid);
}

static int64_t own_cpu_ns(const Thread *t)
{
    AtollStatus own;
    atoll_isolate_status(t->isolate, &own);
    return (int64_t)own.cpu_ns;
}

/* The isolate's start time is rounded down to a tick, as the kernel rounds those of its children,
 * since the class library does not list a child that seems older than its parent. */
static bool read_isolate_status(Thread *t, int64_t pid, Status *status)
{
    int64_t since_boot = pid_started_at(pid);
    *status = (Status){getpid(), millis_at_tick(t, since_boot / kernel_tick_ns()),
                       pid == t->isolate->resources.pid.number ? own_cpu_ns(t) : -1};
    return since_boot >= 0;
}

static bool find_process(Thread *t, int64_t pid, int64_t start_millis, Status *status)
{
    if (pid_is_virtual(pid)) {
        if (!read_isolate_status(t, pid, status))
            return false;
    } else {
        if (!read_status(t, pid, status) || is_neighbours(t, (pid_t)pid, *status))
            return false;
        if (is_own_child(t, (pid_t)pid, *status))
            status->parent = t->isolate->resources.pid.number;
        if (pid == isolate_spec(t)->caller.pid)
            status->cpu_ns = own_cpu_ns(t);
    }
    return start_millis == ANY_START || start_millis == status->start_millis;
}

static int64_t handle_own_id(Thread *t)
{
    return t->isolate->resources.pid.number;
}

/* The start time, or -1. */
static int64_t handle_is_alive(Thread *t, int64_t pid)
{
    Status status;
    return find_process(t, pid, ANY_START, &status) ? status.start_millis : -1;
}

static int64_t handle_parent(Thread *t, int64_t pid, int64_t start_millis)
{
    Status status;
    return find_process(t, pid, start_millis, &status) ? status.parent : -1;
}

/* Whether pid is the server, one of its cells, or a thread of either, on which kill(2) would signal
 * the whole process. */
static bool hosts_isolates(Thread *t, pid_t pid, Status status)
{
    bool is_in_cell = status.parent == commons_server() && tgkill(getsid(pid), pid, 0) == 0;
    return tgkill(commons_server(), pid, 0) == 0 || (is_in_cell && !is_own_child(t, pid, status));
}

static bool handle_destroy(Thread *t, int64_t pid, int64_t start_millis, bool forcibly)
{
    const AtollSpec *spec = isolate_spec(t);
    if (!spec->allow_exec)
        notice_met(t->isolate, MET_EXEC, NULL);
    Status status;
    if (isolate_is_hosted(t->isolate) &&
        (!spec->allow_exec || pid_is_virtual(pid) || !read_status(t, pid, &status) ||
         hosts_isolates(t, (pid_t)pid, status)))
        return false;
    return find_process(t, pid, start_millis, &status) &&
           kill((pid_t)pid, forcibly ? SIGKILL : SIGTERM) == 0;
}

static void store_long(Handle array, int32_t index, int64_t value)
{
    if (handle_get(array) && index < array_length(handle_get(array)))
        ARRAY_DATA(handle_get(array), int64_t)[index] = value;
}

typedef struct {
    int64_t parent; /* Or 0 for any. */
    Handle ids;
    Handle parents;
    Handle starts;
    int32_t count;
} Listing;

static void list_process(Thread *t, Listing *listing, pid_t pid)
{
    Status status;
    if (pid <= 0 || !find_process(t, pid, ANY_START, &status) ||
        (listing->parent && status.parent != listing->parent))
        return;
    store_long(listing->ids, listing->count, pid);
    store_long(listing->parents, listing->count, status.parent);
    store_long(listing->starts, listing->count++, status.start_millis);
}

/* Lists the children of parent or, with 0, all processes. Returns how many there are, even if they
 * do not all fit in the arrays. */
static int32_t handle_list(Thread *t, int64_t parent, Handle ids, Handle parents, Handle starts)
{
    Directory *directory = directory_open(t, "/proc");
    if (!directory) {
        throw_errno(t, "java/lang/RuntimeException");
        return -1;
    }
    Listing listing = {parent, ids, parents, starts, 0};
    for (const char *name; !exception_pending(t) && (name = directory_next(t, directory));)
        list_process(t, &listing, (pid_t)strtol(name, NULL, 10));
    directory_close(t, directory);
    if (pid_is_virtual(t->isolate->resources.pid.number))
        list_process(t, &listing, t->isolate->resources.pid.number);
    return listing.count;
}

static const Native handle_natives[] = {
    NATIVE("getCurrentPid0()J", handle_own_id),    NATIVE("isAlive0(J)J", handle_is_alive),
    NATIVE("parent0(JJ)J", handle_parent),         NATIVE("destroy0(JJZ)Z", handle_destroy),
    NATIVE("getProcessPids0(JLLL)I", handle_list), NATIVE_NOTHING("initNative()V"),
};

/* ---- ProcessHandleImpl.Info ---- */

/* All but the first of the terminated words in text; null if there are none. */
static Object *make_arguments(Thread *t, const char *text, size_t size)
{
    int32_t count = -1;
    for (size_t i = 0; i < size; i++)
        count += text[i] == '\0';
    if (count <= 0)
        return NULL;
    Handle array = build_array(t, known.string, count);
    for (int32_t i = 0; i < count && !exception_pending(t); i++) {
        text += strlen(text) + 1;
        build_element(t, array, i, string_new(t, text));
    }
    return exception_pending(t) ? NULL : handle_get(array);
}

static void describe_command(Thread *t, Handle info, int64_t pid)
{
    size_t size = 0;
    char *words = !pid_is_virtual(pid) ? read_process_file(t, pid, "cmdline", &size)
                  : pid == t->isolate->resources.pid.number ? own_process_command(t, &size)
                                                            : NULL;
    size = words ? size : 0;
    char link[64];
    char executable[PATH_MAX] = "";
    snprintf(link, sizeof link, "/proc/%lld/exe", (long long)pid);
    if (readlink(link, executable, sizeof executable - 1) > 0 || size > 0)
        BUILD_SET(t, info, "command", string_new(t, *executable ? executable : words));
    if (size == 0)
        return;

    BUILD_SET(t, info, "arguments", make_arguments(t, words, size));
    for (size_t i = 0; i + 1 < size; i++)
        words[i] = words[i] ? words[i] : ' ';
    BUILD_SET(t, info, "commandLine", string_new(t, words));
}

static void info_fill(Thread *t, Handle self, int64_t pid)
{
    Status status;
    if (!find_process(t, pid, ANY_START, &status))
        return;
    JDK_FIELD(handle_get(self), int64_t, "startTime") = status.start_millis;
    JDK_FIELD(handle_get(self), int64_t, "totalTime") = status.cpu_ns;
    describe_command(t, self, pid);

    char path[64];
    snprintf(path, sizeof path, "/proc/%lld", (long long)(pid_is_virtual(pid) ? getpid() : pid));
    struct stat folder;
    const char *user = stat(path, &folder) == 0 ? user_name(t, folder.st_uid) : NULL;
    if (user)
        BUILD_SET(t, self, "user", string_new(t, user));
}

static const Native info_natives[] = {
    NATIVE("info0(J)V", info_fill),
    NATIVE_NOTHING("initIDs()V"),
};

const NativeClass process_handle_natives[] = {
    NATIVE_CLASS("java/lang/ProcessHandleImpl", handle_natives),
    NATIVE_CLASS("java/lang/ProcessHandleImpl$Info", info_natives),
    {0},
};
