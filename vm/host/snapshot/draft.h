/* draft.h: a snapshot while it is being taken. The isolate is paused, and its own thread does
 * the work. */
#ifndef VM_HOST_SNAPSHOT_DRAFT_H
#define VM_HOST_SNAPSHOT_DRAFT_H

#include "classes/manifest.h"
#include "host/snapshot/parts.h"
#include "runtime/isolate.h"

/* A file that a descriptor, a mapping or a watch leads to. */
typedef struct {
    uint64_t device;
    uint64_t inode;
    char *hint; /* An actual path that may lead to it; or NULL. */
    bool is_writable;
    bool is_mapped;
} OpenedFile;

typedef struct AddressRange AddressRange;

/* Sorted by address; see memory.h. */
typedef struct {
    AddressRange *items;
    uint32_t count;
    uint32_t capacity;
} AddressRanges;

typedef struct {
    Thread *thread;
    Snapshot *snapshot;
    Obstacle *obstacle;
    Manifest manifest;
    size_t heap_middle; /* The offset in PART_HEAP of an object about half way through. */
    bool is_client;     /* It has a connection to somebody else that it has made itself. */
    AddressRanges ranges;
    OpenedFile *openings;
    uint32_t opening_count;
    uint32_t opening_capacity;
    const Method *needed_methods[251]; /* stacks_survey.c */
} SnapshotDraft;

static inline OutBytes *draft_part(const SnapshotDraft *draft, SnapshotPart part)
{
    return &draft->snapshot->parts[part];
}

/* Returns its number, by which files.h later gives its path. Copies the hint. Failure shows in
 * PART_FILES. */
uint32_t draft_add_opening(SnapshotDraft *draft, OpenedFile opening);

/* Frees all but its snapshot. */
void draft_dispose(SnapshotDraft *draft);

#endif
