/* places.h: where the paths that a hosted program names really lead, and what lies there.
 *
 * A restored program has the paths of the one that was captured in its strings. So its own folder,
 * its artifacts and its temporary files have *aliases*: it goes on *naming* the old path, and
 * reaches the *actual* one. Paths are absolute. Any thread may call these, and none collects or
 * throws. */
#ifndef VM_RUNTIME_RESOURCES_PLACES_H
#define VM_RUNTIME_RESOURCES_PLACES_H

#include "atoll.h"
#include "base/out_bytes.h"
#include "runtime/types.h"

typedef struct {
    char *named;
    char *actual;
} PathAlias;

/* Changes only while the isolate has one thread. */
typedef struct {
    PathAlias *items;
    uint32_t count;
    uint32_t capacity;
} Aliases;

/* False if out of memory. */
bool aliases_add(Aliases *aliases, const char *named, const char *actual);
void aliases_clear(Aliases *aliases);

/* These return path itself or the buffer. A result that would be too long is empty. */
const char *aliases_actual(const Aliases *aliases, const char *path, char buffer[PATH_MAX]);
const char *aliases_named(const Aliases *aliases, const char *path, char buffer[PATH_MAX]);

/* The item of AtollFiles.copies that stands for an actual path; or NULL. */
const AtollPair *places_find_copy(const AtollFiles *files, const char *path);

/* Whether the kernel makes up what is there, so that it says nothing about a start. */
bool places_are_volatile(const char *path);

/* All that tells one version of a file from another. */
typedef struct {
    uint32_t mode; /* 0 if there is no such file. */
    uint64_t link; /* If the path is a symbolic link, a hash of its target; or 0. */
    /* Of the file that the program reads, which may be a copy. */
    uint64_t device;
    uint64_t inode;
    uint64_t size;
    int64_t modified_ns;
    uint64_t copy;      /* A hash of that copy's stamp; or 0. */
    bool is_copy_stale; /* The original is no longer what was copied. */
    uint64_t original_inode;
    int64_t changed_ns; /* The original's. */
} FileState;

/* For a path as the program names it. Waits for the disk. */
FileState places_state(const Isolate *isolate, const char *path, bool may_use_copy);

bool file_state_equals(const FileState *a, const FileState *b);

/* Reads and closes a file, and appends its bytes to `copy` unless that is NULL. 0 if fd is negative
 * or cannot be read. */
uint64_t places_digest(int fd, OutBytes *copy);

#endif
