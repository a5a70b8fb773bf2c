/* removal.h: removes a file, or a folder of any depth and size, a little at a time.
 *
 * It follows no link and enters no other file system, and restores its own permission on folders
 * that deny it. What cannot be removed is logged. Any thread may call. Waits for the disk. */
#ifndef ADMIN_SUPPORT_REMOVAL_H
#define ADMIN_SUPPORT_REMOVAL_H

#include "admin/support/walk.h"

#include <stdint.h>

/* Set path, and zero the rest. */
typedef struct {
    const char *path;
    TreeWalk *walk;
    int passes;
    bool has_progressed;
} Removal;

/* Works for about ns nanoseconds. True once the removal is over; a missing path is no error. */
bool removal_advance(Removal *removal, int64_t ns);

/* Gives up a removal that is not over. */
void removal_abandon(Removal *removal);

/* All at once. */
void remove_tree(const char *path);

#endif
