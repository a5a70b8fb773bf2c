/* location.h: finding where a path leads for a hosted isolate, to decide whether it may go there.
 *
 * The kernel would follow /proc/self/fd and /proc/self/cwd, and any link to them, into the host's
 * descriptors and directory. So links are followed here, one at a time. */
#ifndef VM_JDK_IO_LOCATION_H
#define VM_JDK_IO_LOCATION_H

#include <limits.h>

#include "runtime/types.h"

typedef struct {
    char path[PATH_MAX]; /* Absolute, without dots, and without links unless the last is kept. */
    int descriptor;      /* The isolate's own that it names, if that has no path; or else -1. */
} Location;

/* Whether a path is its own location, provided that it passes through no link. */
bool location_is_plain(const char *path);

/* A relative path starts from the open directory. Its last name need not exist. Returns 0 or -1,
 * as a system call does, and is meant to be made as one: it blocks, and does not touch the heap. */
int location_find(const Thread *t, int directory, const char *path, bool follows_last,
                  Location *location);

#endif
