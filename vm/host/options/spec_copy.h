/* spec_copy.h: copying an isolate's spec out of the host's memory. */
#ifndef VM_HOST_OPTIONS_SPEC_COPY_H
#define VM_HOST_OPTIONS_SPEC_COPY_H

#include "atoll.h"
#include "os/space.h"

/* Copies everything that spec points to into space, and points spec at the copies. False when out
 * of memory. */
bool spec_copy_into(Space *space, AtollSpec *spec);

#endif
