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

/* Excludes paths from the grants. Landlock rules can only add access, so a folder that is judged
 * SHARE_SOME is granted entry by entry. It can be listed, but entries that are made or replaced in
 * it later are denied. */
typedef struct {
    Share (*judge)(const void *context, const char *path, const struct stat *status);
    const void *context;
} Exceptions;

bool landlock_is_available(void);

/* False before Linux 6.2; see truncation.h. */
bool landlock_covers_truncation(void);

/* Denies the calling thread, for good, every file outside the grants, and the right to inspect (as
 * with ptrace) threads that it has not started. exceptions may be NULL. Returns 0 or an errno
 * value. */
int landlock_restrict(const FileGrant *grants, size_t count, const Exceptions *exceptions);

#endif
