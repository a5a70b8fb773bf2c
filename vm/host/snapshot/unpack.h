/* unpack.h: the large parts of a snapshot, on their way into a LoadedSnapshot. Private to loaded.c.
 */
#ifndef VM_HOST_SNAPSHOT_UNPACK_H
#define VM_HOST_SNAPSHOT_UNPACK_H

#include "host/snapshot/loaded.h"

/* If it fails, `loaded` may have some of them. */
bool unpack_classes_and_heap(LoadedSnapshot *loaded, const Archive *archive, Obstacle *obstacle);

#endif
