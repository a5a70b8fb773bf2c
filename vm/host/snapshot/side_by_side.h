/* side_by_side.h: two pieces of work that do not depend on each other, on two processors. */
#ifndef VM_HOST_SNAPSHOT_SIDE_BY_SIDE_H
#define VM_HOST_SNAPSHOT_SIDE_BY_SIDE_H

#include "os/rescue.h"

#define LOST_CLASSES "its classes cannot be read back from disk"

/* Attempts the first on this thread, and the second on another if one can be had. False if either
 * was given up. */
bool side_by_side(RescuedWork *first, void *of_first, RescuedWork *second, void *of_second);

#endif
