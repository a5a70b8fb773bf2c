#include "base/standing.h"

#include "base/hash.h"
#include "base/kernel_file.h"

#include <fcntl.h>
#include <stdio.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

static const char *const part_names[STANDING_PARTS] = {
    [STANDING_USER] = "user",
    [STANDING_GROUPS] = "groups",
    [STANDING_CAPABILITIES] = "capabilities",
    [STANDING_PRIVILEGES] = "no_new_privs",
    [STANDING_FILTERS] = "system-call filters",
    [STANDING_LABEL] = "security label",
    [STANDING_ROOT] = "root directory",
    [STANDING_NAMESPACES] = "namespaces",
    [STANDING_LIMITS] = "ulimits",
    [STANDING_PROCESSORS] = "allowed processors",
};

static void add(Standing *standing, StandingPart part, const void *data, size_t size)
{
    uint64_t more = hash_words(data, size);
    standing->digests[part] = hash_word(standing->digests[part], (const char *)&more);
}

/* A kernel that is built without seccomp has no lines for that. */
static bool add_status(Standing *standing)
{
    static const struct {
        const char *start;
        StandingPart part;
    } lines[] = {
        {"\nUid:", STANDING_USER},
        {"\nGid:", STANDING_GROUPS},
        {"\nGroups:", STANDING_GROUPS},
        {"\nCap", STANDING_CAPABILITIES},
        {"\nNoNewPrivs:", STANDING_PRIVILEGES},
        {"\nSeccomp", STANDING_FILTERS},
        {"\nCpus_allowed:", STANDING_PROCESSORS},
    };
    KernelFile status;
    kernel_file_read(&status, "/proc/self", "status");
    for (const char *line = status.text; (line = strchr(line, '\n')); line++) {
        for (size_t i = 0; i < sizeof lines / sizeof *lines; i++) {
            if (!strncmp(line, lines[i].start, strlen(lines[i].start)))
                add(standing, lines[i].part, line, 1 + strcspn(line + 1, "\n"));
        }
    }
    return standing->digests[STANDING_PROCESSORS] != 0; /* That line comes last. */
}

/* One that this kernel lacks is missing in every process. */
static void add_namespaces(Standing *standing)
{
    static const char *const names[] = {"cgroup", "ipc",  "mnt",  "net",
                                        "pid",    "time", "user", "uts"};
    int folder = open("/proc/self/ns", O_PATH | O_DIRECTORY | O_CLOEXEC);
    for (size_t i = 0; i < sizeof names / sizeof *names; i++) {
        char target[64];
        ssize_t size = readlinkat(folder, names[i], target, sizeof target);
        add(standing, STANDING_NAMESPACES, target, size < 0 ? 0 : (size_t)size);
    }
    close(folder);
}

static void add_limits(Standing *standing)
{
    static const int resources[] = {RLIMIT_AS, RLIMIT_CPU, RLIMIT_DATA, RLIMIT_FSIZE};
    for (size_t i = 0; i < sizeof resources / sizeof *resources; i++) {
        struct rlimit limit = {0};
        getrlimit(resources[i], &limit);
        add(standing, STANDING_LIMITS, &limit, sizeof limit);
    }
}

bool standing_read(Standing *standing)
{
    *standing = (Standing){0};
    struct stat root;
    if (!add_status(standing) || stat("/", &root) != 0)
        return false;
    add(standing, STANDING_ROOT, &root.st_dev, sizeof root.st_dev);
    add(standing, STANDING_ROOT, &root.st_ino, sizeof root.st_ino);
    KernelFile label;
    kernel_file_read(&label, "/proc/self", "attr/current");
    add(standing, STANDING_LABEL, label.text, strlen(label.text));
    add_namespaces(standing);
    add_limits(standing);
    return true;
}

const char *standing_difference(const Standing *a, const Standing *b, StandingPart end)
{
    for (StandingPart part = 0; part < end; part++) {
        if (a->digests[part] != b->digests[part])
            return part_names[part];
    }
    return NULL;
}

bool standing_can_inspect(pid_t other)
{
    char path[sizeof "/proc/-2147483648/root"];
    snprintf(path, sizeof path, "/proc/%d/root", other);
    return readlink(path, &(char){0}, 1) >= 0;
}
