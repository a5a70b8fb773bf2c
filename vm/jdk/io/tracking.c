#include "jdk/io/tracking.h"

#include "base/text.h"
#include "jdk/snapshot/api.h"
#include "os/clock.h"
#include "runtime/frames.h"
#include "runtime/threads/blocking.h"

#include <fcntl.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#define CHOOSING_TIME_NS (600 * NS_PER_SECOND)

enum { CALLER_DEPTH = 32 };

static bool is_of_logger(const Class *cls)
{
    static const char *const packages[] = {
        "java/util/logging/",
        "org/apache/juli/",
        "ch/qos/logback/",
        "org/apache/log4j/",
        "org/apache/logging/log4j/",
        "org/jboss/logmanager/",
        "org/tinylog/",
        "org/slf4j/",
        "org/apache/derby/impl/services/stream/",
        "org/eclipse/jetty/util/RolloverFileOutputStream",
        "io/undertow/server/handlers/accesslog/",
    };
    for (size_t i = 0; i < COUNT_OF(packages); i++)
        if (strstr(cls->name, packages[i])) /* It may have been moved into another package. */
            return true;
    return false;
}

static bool makes_temporary_files(const Method *method)
{
    return strcmp(method->holder->name, "java/nio/file/TempFileHelper") == 0 ||
           (strcmp(method->holder->name, "java/io/File") == 0 &&
            strcmp(method_name(method), "createTempFile") == 0);
}

/* It lists the temporary folder, only to have something that is hard to guess. */
static bool gathers_entropy(const Class *cls)
{
    return starts_with(cls->name, "sun/security/provider/SeedGenerator");
}

/* Looks no further than the first caller outside the class library. */
static uint32_t purpose_of_caller(const Thread *t)
{
    FrameIterator it = frames_of(t);
    for (int depth = 0; depth < CALLER_DEPTH && frames_next(&it); depth++) {
        if (is_of_logger(it.method->holder) || gathers_entropy(it.method->holder))
            return NOTED_LOG;
        if (!(it.method->holder->traits & (CLASS_IN_IMAGE | CLASS_HIDDEN)))
            break;
        if (makes_temporary_files(it.method))
            return NOTED_TEMPORARY;
    }
    return 0;
}

static const char *join(int directory, const char *path, char whole[PATH_MAX])
{
    char link[64];
    snprintf(link, sizeof link, "/proc/thread-self/fd/%d", directory);
    ssize_t length = readlink(link, whole, PATH_MAX);
    return length > 0 &&
                   length + snprintf(whole + length, (size_t)(PATH_MAX - length), "/%s", path) <
                       PATH_MAX
               ? whole
               : "";
}

static bool is_folder(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 && S_ISDIR(status.st_mode);
}

/* Only a program that chooses its moment can still be captured. */
static bool is_needless(Thread *t)
{
    const Isolate *isolate = t->isolate;
    return !isolate->snapshot.gate.is_closed && !isolate->options->stress_snapshots &&
           clock_now() - isolate->started_at > CHOOSING_TIME_NS && !api_is_loaded(t);
}

/* A logger lists its folder only to remove old logs. */
void tracking_note_slowly(Thread *t, int directory, const char *path, uint32_t uses)
{
    Journal *journal = t->isolate->snapshot.journal;
    if (!journal_obstacle(journal) && is_needless(t))
        journal_obstruct(journal,
                         "it had run for ten minutes before it first used the API of CRaC");
    if (!*path || journal_obstacle(journal))
        return;
    int error = errno;
    uint32_t purpose = uses & (NOTED_CHANGES | NOTED_READ) ? purpose_of_caller(t) : 0;
    char whole[PATH_MAX];
    char named[PATH_MAX];
    blocking_begin(t);
    path = *path == '/' ? path : join(directory, path, whole);
    if (uses & NOTED_CHANGES)
        uses |= purpose;
    else if (purpose == NOTED_LOG && is_folder(path))
        uses = NOTED_EXISTENCE;
    journal_note(t->isolate, aliases_named(&t->isolate->snapshot.aliases, path, named), uses);
    blocking_end(t);
    errno = error;
}

void tracking_note_size(Thread *t, int fd)
{
    if (t->isolate->snapshot.journal && (fcntl(fd, F_GETFL) & O_APPEND) &&
        purpose_of_caller(t) != NOTED_LOG)
        tracking_note_slowly(t, fd, ".", NOTED_STATUS | NOTED_APPEND);
}

uint32_t tracking_uses_of_open(int flags)
{
    if (flags & O_PATH)
        return NOTED_EXISTENCE;
    if ((flags & O_CREAT) && (flags & O_EXCL))
        return NOTED_CREATE;
    uint32_t reads = (flags & O_ACCMODE) == O_WRONLY ? 0 : NOTED_READ;
    return (flags & O_ACCMODE) == O_RDONLY
               ? reads
               : reads | (flags & O_APPEND ? NOTED_APPEND : NOTED_WRITE);
}
