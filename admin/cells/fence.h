/* fence.h: keeps a cell out of the data directory, apart from the places that it needs.
 *
 * The kernel has two means. Mounts in a namespace of the cell's own hide exactly that directory,
 * but without privileges they need a user namespace, which many systems forbid, and in which other
 * users' files seem to be nobody's. Landlock needs nothing, but can only allow: so in the folders
 * above the directory, it also denies whatever is new. docs/cells.md says which is used when. */
#ifndef ADMIN_CELLS_FENCE_H
#define ADMIN_CELLS_FENCE_H

#include "admin/support/data_dir.h"
#include "base/landlock.h"

typedef enum { FENCE_MOUNTS, FENCE_LANDLOCK, FENCE_NONE } FenceKind;

typedef struct {
    const DataDir *dir;
    const FileGrant *places; /* In dir. One that does not exist is passed over. */
    size_t place_count;
    FenceKind kind;

    /* Set by fence_plan. */
    int rules;
    bool needs_user_namespace;
    char user_map[32];
    char group_map[32];
} Fence;

/* mounts_are_refused says that fence_enter has failed for them before. Waits for the disk. */
FenceKind fence_choose(const DataDir *dir, bool is_sole, bool mounts_are_refused);

/* Whether nothing new can be made or used directly in that folder. */
bool fence_freezes(const Fence *fence, const char *folder);

/* Returns 0 or an errno value. Free the fence in either case. Waits for the disk. */
int fence_plan(Fence *fence);
void fence_free(Fence *fence);

/* For the child of a vfork, whose working directory it changes. False with errno set. */
bool fence_enter(const Fence *fence);

#endif
