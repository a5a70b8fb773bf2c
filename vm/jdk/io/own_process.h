/* own_process.h: /proc as a hosted isolate sees it, with itself as a process; see
 * runtime/resources/pids.h.
 *
 * /proc/<the isolate's id> leads to the host's folder, and /proc/self seems to lead to /proc/<the
 * isolate's id>. The VM generates the files there from which a program learns who it is. Results
 * are in scratch memory, and NULL means that an exception is pending. */
#ifndef VM_JDK_IO_OWN_PROCESS_H
#define VM_JDK_IO_OWN_PROCESS_H

#include "jdk/io/system.h"

/* Turns a path under /proc/<the id of a live isolate> into one that the kernel knows. Any other
 * path is returned as it is. */
const char *own_process_resolve(Thread *t, const char *path);

/* The reverse: rewrites the result of readlink or realpath on a resolved path, so that it shows the
 * isolate's id. For a foreground isolate it changes nothing. */
const char *own_process_present(Thread *t, const char *path, const char *result);

/* The working directory; never NULL. In a process that the isolate has borrowed, native code may
 * change it. */
const char *own_process_directory(Thread *t);

/* Whether a resolved path names one of the files that the VM generates for the isolate. */
bool own_process_writes(const char *path);

/* Opens a snapshot of such a file for reading. Fails as open(2) does. May collect. */
int own_process_open(Thread *t, const char *path);

/* The java command that would run the isolate's program, as NUL-terminated words. */
char *own_process_command(Thread *t, size_t *size);

#endif
