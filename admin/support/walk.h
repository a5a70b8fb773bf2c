/* walk.h: visits a tree that a program made, and which may be of any depth and size.
 *
 * A walk holds two descriptors, follows no link and enters no other file system. If a folder is
 * moved while the walk is in it, the walk finishes that folder and goes on from the folder's old
 * place. One thread at a time may use it. Waits for the disk. */
#ifndef ADMIN_SUPPORT_WALK_H
#define ADMIN_SUPPORT_WALK_H

#include <stdbool.h>
#include <stddef.h>

typedef struct TreeWalk TreeWalk;

/* Valid until the walk moves on. */
typedef struct {
    int folder; /* For the *at calls. With is_left it is -1 if that folder has gone too. */
    const char *name;
    size_t depth; /* 0 for what lies straight in the root. */
    /* The entry is a folder that was entered, and everything in it has been visited. */
    bool is_left;
} WalkEntry;

/* NULL, with errno set, if path is not a folder that can be read. */
TreeWalk *walk_begin(const char *path);

/* False at the end, where errno is 0 or says why the walk could not go on. */
bool walk_next(TreeWalk *walk, WalkEntry *entry);

/* Goes into the entry that was just visited. On failure errno is set, and the walk skips the
 * entry. */
bool walk_enter(TreeWalk *walk);

void walk_end(TreeWalk *walk);

#endif
