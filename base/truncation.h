/* truncation.h: a system-call filter for kernels whose Landlock does not cover truncation. */
#ifndef BASE_TRUNCATION_H
#define BASE_TRUNCATION_H

#include <stdbool.h>

/* From now on the calling thread, and all that it starts, can shorten a file only by opening it for
 * writing, which Landlock does check. A filter cannot see the flags of openat2 or what io_uring is
 * asked to do, so both then fail with ENOSYS; keeps_openat2 leaves openat2 working. The thread must
 * have no_new_privs. Only makes a system call. Returns 0 or an errno value. */
int truncation_restrict(bool keeps_openat2);

#endif
