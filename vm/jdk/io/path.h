/* path.h: from the names that a program gives to files, to those that the kernel is given.
 *
 * The process's working directory, and the descriptors under /dev/fd and /proc/self/fd, are the
 * host's. So every path from Java code passes through path_resolve, which makes it mean what it
 * would in a process of the isolate's own.
 *
 * Results last as long as the argument and the handle scope. A function that fails leaves an
 * exception pending and returns the empty path, which names nothing, so that the system call
 * which follows fails too. Only a failure collects, except in path_open. */
#ifndef VM_JDK_IO_PATH_H
#define VM_JDK_IO_PATH_H

#include "jdk/io/system.h"

/* A relative path starts from the open directory, or with AT_FDCWD from the isolate's. */
const char *path_resolve_at(Thread *t, int directory, const char *path);

const char *path_resolve(Thread *t, const char *path);

/* Resolves a java.lang.String, and throws if it is null. */
const char *path_from_string(Thread *t, Handle string);

/* openat(2) for a path that is not resolved yet, within the isolate's limit on open files. */
int path_open(Thread *t, int directory, const char *path, int flags, mode_t mode);

#endif
