/* snapshot_state.h: what an isolate keeps for being captured, or for having been restored.
 * host/snapshot manages it. All is zero in one that wants no snapshot. */
#ifndef VM_RUNTIME_SNAPSHOT_STATE_H
#define VM_RUNTIME_SNAPSHOT_STATE_H

#include "atoll.h"
#include "runtime/resources/gate.h"
#include "runtime/resources/places.h"

#include <pthread.h>

typedef struct Journal Journal;
typedef struct LoadedSnapshot LoadedSnapshot;
typedef struct Snapshot Snapshot;

typedef struct {
    Journal *journal;
    Aliases aliases;
    Gate gate;
    int64_t clock_offset; /* What System.nanoTime adds to clock_now. */
    uint32_t restores;    /* How many times in a row the program has been captured and restored. */
    int fd;               /* The snapshot to resume, in the host's table; or 0. */
    LoadedSnapshot *origin; /* That one, once it has been read; or NULL. */

    _Atomic bool is_ready;    /* The host has said so. */
    _Atomic bool has_chosen;  /* The program has asked for a capture itself. */
    _Atomic bool has_watcher; /* A thread has been started that waits for the moment. */

    pthread_mutex_t lock; /* Guards the members below. */
    AtollSnapshotStatus status;
    Snapshot *unsaved;
} IsolateSnapshot;

#endif
