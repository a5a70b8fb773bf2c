/* spec_copy.h: copying an isolate's spec out of the host's memory. */
#ifndef VM_HOST_OPTIONS_SPEC_COPY_H
#define VM_HOST_OPTIONS_SPEC_COPY_H

#include "atoll.h"
#include "os/space.h"

/* Makes everything that spec points to a copy in space. False when out of memory. */
bool spec_copy_into(Space *space, AtollSpec *spec);

#endif
