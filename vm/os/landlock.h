/* landlock.h: having the kernel restrict the files that a thread, and all it starts, may use. */
#ifndef VM_OS_LANDLOCK_H
#define VM_OS_LANDLOCK_H

#include <stdbool.h>
#include <stddef.h>

/* A file, or a folder with all that is in it. */
typedef struct {
    const char *path;
    bool is_writable;
} FileGrant;

bool landlock_is_available(void);

/* Takes every other file from the calling thread, for good. Returns 0 or an errno value. */
int landlock_restrict(const FileGrant *grants, size_t count);

#endif
