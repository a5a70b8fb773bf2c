/* own_process.h: /proc as a hosted isolate sees it, with itself as a process; see
 * runtime/resources/pids.h.
 *
 * Its id names the host's folder, which /proc/self then seems to lead to. The files in there from
 * which a program learns who it is are written for it. Results are in scratch memory, and NULL
 * means that an exception is pending. */
#ifndef VM_JDK_IO_OWN_PROCESS_H
#define VM_JDK_IO_OWN_PROCESS_H

#include "jdk/io/system.h"

/* For a path under the id of an isolate that is alive, the kernel's name for it. Any other path is
 * returned as it is. */
const char *own_process_resolve(Thread *t, const char *path);

/* The other way, for what readlink or realpath has made of a resolved path. Also in the foreground,
 * where it changes nothing. */
const char *own_process_present(Thread *t, const char *path, const char *result);

/* Whether a resolved path is that of a file that is written for the isolate. */
bool own_process_writes(const char *path);

/* Opens such a file for reading, as it is now. Fails as open(2) does. May collect. */
int own_process_open(Thread *t, const char *path);

/* The command that would run its program on java, as terminated words. */
char *own_process_command(Thread *t, size_t *size);

#endif
