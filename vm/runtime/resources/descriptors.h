/* descriptors.h: holds an isolate to limits.open_files, and charges it for its descriptors'
 * buffers.
 *
 * As with RLIMIT_NOFILE, the limit bounds descriptors' numbers. None of these collects or throws.
 */
#ifndef VM_RUNTIME_RESOURCES_DESCRIPTORS_H
#define VM_RUNTIME_RESOURCES_DESCRIPTORS_H

#include "runtime/types.h"

/* Takes the result of a call that makes a descriptor, and returns it. If the descriptor is beyond
 * the isolate's limit, closes it and fails with EMFILE. If the budget has no room for its kernel
 * buffer, closes it and fails with ENOBUFS. */
int descriptors_admit(const Thread *t, int fd);

/* The same for the two ends of a pipe or socket pair. */
bool descriptors_admit_pair(const Thread *t, const int fds[2]);

/* For calls that cannot be undone: false, with EMFILE, if descriptors_admit would refuse another.
 */
bool descriptors_has_room(const Thread *t);

/* Asks about each descriptor of the calling thread, in rising order, until the answer is true.
 * Returns whether it was, or whether they could not be listed. */
bool descriptors_find(bool (*is_it)(void *context, int fd), void *context);

/* Unless it is negative. Preserves errno. */
void descriptors_close_quietly(int fd);

#endif
