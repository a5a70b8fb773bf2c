/* parts.h: what a snapshot consists of. The file named beside a part writes and reads it.
 *
 * Only the build that has written a snapshot ever reads it, and only once its checksums have held.
 * So a part holds structures as they lie in memory, and its reader does not check them. */
#ifndef VM_HOST_SNAPSHOT_PARTS_H
#define VM_HOST_SNAPSHOT_PARTS_H

#include "base/in_bytes.h"
#include "runtime/snapshot_state.h"

typedef enum {
    PART_STATE,       /* state.c */
    PART_FILES,       /* files.h */
    PART_DESCRIPTORS, /* descriptors.h */
    PART_MEMORY,      /* memory.c */
    PART_THREADS,     /* stacks.h */
    PART_RENEWALS,    /* renewal.c */
    PART_CONSTRAINTS, /* classes/constraints.c */
    PART_PROFILES,    /* interp/compiled.h */
    /* Those above stay in memory for as long as the snapshot is loaded. */
    PART_CLASSES,     /* classes/manifest.h */
    PART_CLASS_FILES, /* Likewise. */
    PART_HEAP,        /* heap_image.h */
    PART_RELOCATIONS, /* Likewise. */
    PART_CONTENTS,    /* files.h */
    PART_COUNT,
    KEPT_PARTS = PART_CLASSES,
} SnapshotPart;

struct Snapshot {
    OutBytes parts[PART_COUNT];
};

static inline InBytes snapshot_part(const Snapshot *snapshot, SnapshotPart part)
{
    return in_bytes_of(&snapshot->parts[part]);
}

/* Why a snapshot cannot be taken or used. */
typedef struct {
    char text[sizeof((AtollSnapshotStatus *)NULL)->failure];
    bool is_passing; /* It may well be gone in a moment. */
} Obstacle;

/* These format its text, and return false. */
bool obstruct(Obstacle *obstacle, const char *format, ...) __attribute__((format(printf, 2, 3)));
bool obstruct_for_now(Obstacle *obstacle, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

#define NO_MEMORY_FOR_SNAPSHOT "there is not enough memory"

/* Frees the parts, and leaves them empty. */
void snapshot_empty(Snapshot *snapshot);

#endif
