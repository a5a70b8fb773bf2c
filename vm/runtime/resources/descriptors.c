#include "runtime/resources/descriptors.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/param.h>
#include <unistd.h>

#include "runtime/isolate.h"
#include "runtime/resources/notices.h"

/* 0 if there is no limit. */
static uint32_t first_past_limit(const Isolate *isolate)
{
    uint64_t limit = isolate->options->spec.limits.open_files;
    return limit ? (uint32_t)MIN(limit + isolate->resources.host_descriptors, INT32_MAX) : 0;
}

static bool exceeds_limit(const Thread *t, int fd)
{
    uint32_t limit = first_past_limit(t->isolate);
    bool exceeds = limit && fd >= 0 && (uint32_t)fd >= limit;
    if (exceeds)
        notice_met(t->isolate, MET_OPEN_FILES, NULL);
    else if (fd < 0 && errno == EMFILE)
        notice_met(t->isolate, MET_DESCRIPTORS, NULL);
    return exceeds;
}

/* 0, or why the isolate cannot have a new descriptor. */
static int objection_to(const Thread *t, int fd)
{
    if (exceeds_limit(t, fd))
        return EMFILE;
    return kernel_buffers_charge(t->isolate, fd) ? 0 : ENOBUFS;
}

static void take_back(const Thread *t, int fd, int error)
{
    kernel_buffers_refund(t->isolate, fd);
    close(fd);
    errno = error;
}

int descriptors_admit(const Thread *t, int fd)
{
    int error = objection_to(t, fd);
    if (error)
        take_back(t, fd, error);
    return error ? -1 : fd;
}

bool descriptors_admit_pair(const Thread *t, const int fds[2])
{
    int error = objection_to(t, fds[0]);
    error = error ? error : objection_to(t, fds[1]);
    for (int i = 0; error && i < 2; i++)
        take_back(t, fds[i], error);
    return !error;
}

bool descriptors_has_room(const Thread *t)
{
    uint32_t limit = first_past_limit(t->isolate);
    if (!limit || fcntl((int)(limit - 1), F_GETFD) < 0)
        return true;
    int probe = dup(STDIN_FILENO);
    bool is_beyond = exceeds_limit(t, probe);
    if (probe >= 0)
        take_back(t, probe, EMFILE);
    return probe >= 0 && !is_beyond;
}

bool descriptors_find(bool (*is_it)(void *context, int fd), void *context)
{
    DIR *table = opendir("/proc/thread-self/fd");
    bool is_found = !table;
    for (const struct dirent *entry = NULL; !is_found && (entry = readdir(table));) {
        int fd = (int)strtol(entry->d_name, NULL, 10);
        is_found = *entry->d_name != '.' && fd != dirfd(table) && is_it(context, fd);
    }
    if (table)
        closedir(table);
    return is_found;
}

void descriptors_close_quietly(int fd)
{
    int error = errno;
    if (fd >= 0)
        close(fd);
    errno = error;
}
