/* location.h: finding where a path leads for a hosted isolate, to decide whether it may go there.
 *
 * The kernel would follow /proc/self/fd and /proc/self/cwd, and any link to them, into the host's
 * descriptors and directory. So links are followed here, one at a time. */
#ifndef VM_JDK_IO_LOCATION_H
#define VM_JDK_IO_LOCATION_H

#include <limits.h>

#include "runtime/types.h"

typedef struct {
    /* Absolute, with no "." or "..". Only the last name can be a link, and only without
     * follows_last. */
    char path[PATH_MAX];
    /* If the path leads to one of the isolate's descriptors that has no usable path, such as a pipe
     * or a deleted file, its number. Otherwise -1. */
    int descriptor;
} Location;

/* Whether the path is absolute, outside /proc and free of "." and "..". Unless it passes through a
 * link, such a path is its own location. */
bool location_is_plain(const char *path);

/* A relative path starts from the open directory. The path's last name need not exist. Returns 0,
 * or -1 with errno set. Call it through SYSTEM_CALL: it blocks, and does not touch the heap. */
int location_find(const Thread *t, int directory, const char *path, bool follows_last,
                  Location *location);

#endif
