/* landlock.h: having the kernel restrict the files that a thread, and all it starts, may use. */
#ifndef BASE_LANDLOCK_H
#define BASE_LANDLOCK_H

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

/* False before Linux 5.19, where no restricted thread can move a file to another folder. */
bool landlock_allows_moves(void);

/* Denies the calling thread, for good, every file outside the grants, and the right to inspect (as
 * with ptrace) threads that it has not started. exceptions may be NULL. Returns 0 or an errno
 * value. */
int landlock_restrict(const FileGrant *grants, size_t count, const Exceptions *exceptions);

/* The same in two steps. The first leaves a descriptor in *rules, which the caller closes even
 * after a failure. The second only makes system calls. */
int landlock_plan(int *rules, const FileGrant *grants, size_t count, const Exceptions *exceptions);
int landlock_enter(int rules);

#endif
