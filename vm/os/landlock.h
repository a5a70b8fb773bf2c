/* landlock.h: having the kernel restrict the files that a thread, and all it starts, may use. */
#ifndef VM_OS_LANDLOCK_H
#define VM_OS_LANDLOCK_H

#include <stdbool.h>
#include <stddef.h>
#include <sys/stat.h>

/* A file, or a folder with all that is in it. Its path passes through no link. */
typedef struct {
    const char *path;
    bool is_writable;
} FileGrant;

typedef enum { SHARE_NONE, SHARE_SOME, SHARE_ALL } Share;

/* Takes places out of the grants. Landlock can only add, so a folder of which some is shared is
 * granted entry by entry: it can be listed, but what is made or replaced in it later is shut. */
typedef struct {
    Share (*judge)(const void *context, const char *path, const struct stat *status);
    const void *context;
} Exceptions;

bool landlock_is_available(void);

/* Before Linux 6.2 it does not: see truncation.h. */
bool landlock_covers_truncation(void);

/* Takes every other file from the calling thread, for good, and its right to look into threads that
 * it does not start. exceptions may be NULL. Returns 0 or an errno value. */
int landlock_restrict(const FileGrant *grants, size_t count, const Exceptions *exceptions);

#endif
