/* path.h: from the names that a program gives to files, to those that the kernel is given.
 *
 * The process's working directory, and the descriptors under /dev/fd and /proc/self/fd, are the
 * host's. So every path from Java code passes through path_resolve, which makes it mean what it
 * would in a process of the isolate's own. That is enough to look at a file's attributes. Any other
 * use of the file needs path_open or path_hold, which apply host/confinement.h.
 *
 * Results last as long as the argument and the handle scope. A function that fails leaves an
 * exception pending and returns the empty path, which names nothing, so that the system call which
 * follows fails too. Only a failure collects, except in path_for_status, path_open and path_hold.
 */
#ifndef VM_JDK_IO_PATH_H
#define VM_JDK_IO_PATH_H

#include <limits.h>

#include "jdk/io/system.h"

/* A relative path starts from the open directory or, with AT_FDCWD, from the isolate's working
 * directory. */
const char *path_resolve_at(Thread *t, int directory, const char *path);

const char *path_resolve(Thread *t, const char *path);

/* As path_resolve_at, for stat(2) and the like, which see the copy of a jar (code_copies.h).
 * is_for_kind says that the program learns only whether the file exists, and of what kind it is. */
const char *path_for_status(Thread *t, int directory, const char *path, bool is_for_kind);

/* One try at realpath(3), for a resolved path. Code that has a copy is where it was, whatever has
 * happened to the original. May collect. */
bool path_find_real(Thread *t, const char *path, char real[PATH_MAX]);

/* Resolves a java.lang.String, and throws if it is null. */
const char *path_from_string(Thread *t, Handle string);

/* openat(2) for a path that is not resolved yet, within the isolate's limit on open files. */
int path_open(Thread *t, int directory, const char *path, int flags, mode_t mode);

typedef enum {
    TO_READ, /* These three follow a link at the end of the path. */
    TO_WRITE,
    TO_ALTER,
    TO_ALTER_ENTRY,
    TO_CREATE,
} Purpose;

/* A name for a file that the isolate may use. It goes through a descriptor, the pin, so renaming or
 * replacing a folder after the check cannot make it lead elsewhere. */
typedef struct {
    const char *name; /* NULL, with errno set, if the file cannot be reached or may not be used. */
    int pin;
} HeldPath;

/* For a path that is not resolved yet. Call path_release even after a failure; it preserves
 * errno. */
HeldPath path_hold(Thread *t, int directory, const char *path, Purpose purpose);
void path_release(HeldPath held);

/* The value of a system call on held.name, or -1 if the path cannot be held. */
#define PATH_CALL(t, held, directory, path, purpose, call)           \
    __extension__({                                                  \
        HeldPath held = path_hold(t, directory, path, purpose);      \
        int held##_result = (held).name ? SYSTEM_CALL(t, call) : -1; \
        path_release(held);                                          \
        held##_result;                                               \
    })

/* access(2) and renameat(2) for paths that are not resolved yet. */
int path_access(Thread *t, const char *path, int mode);
int path_rename(Thread *t, int old_directory, const char *old_path, int new_directory,
                const char *new_path);

/* fchmod and the like work on a file that is open only for reading, so they need this check of
 * their own. False, with errno set, if the isolate may not alter the file. */
bool path_may_alter_open_file(const Thread *t, int fd);

#endif
