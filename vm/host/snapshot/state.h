/* state.h: what a snapshot has of the Isolate itself, and of its template. */
#ifndef VM_HOST_SNAPSHOT_STATE_H
#define VM_HOST_SNAPSHOT_STATE_H

#include "host/snapshot/draft.h"

/* After it come the image's cards; the numbers of the template's classes and of the isolate's, then
 * their states; and the entries of the template's table of strings, then of the isolate's. */
typedef struct {
    uint64_t lineage; /* The template's. */
    uint64_t image_size;
    uint64_t old_size;
    uint64_t heap_middle;
    uint32_t card_count;
    uint32_t class_count; /* In the manifest. */
    uint32_t template_classes;
    uint32_t own_classes;
    uint32_t template_strings; /* These two are capacities. */
    uint32_t own_strings;
    uint32_t used_strings;
    uint32_t next_serial;
    uint32_t restores;
    pid_t pid;
    uint32_t lobby_lines;
    uint64_t metaspace_bytes;
    int64_t live_classes; /* As ClassLoadingMXBean counts. */
    int64_t nano_time;
    int64_t wall_ns;
    Ref roots[ROOT_COUNT];
    LoaderCounts loader_counts;
    uint8_t signal_handlers[sizeof((IsolateLibraryState *)NULL)->signal_handlers];
    bool has_virtual_threads;
    bool has_virtual_waiters;
    bool times_contention;
    bool was_ready;
    bool was_client; /* As in SnapshotDraft. */
} SavedState;

/* PART_STATE as it is read back. The tables lie in the part. */
typedef struct {
    SavedState saved;
    const uint8_t *cards;
    const uint32_t *numbers;
    const Ref *states;
    const InternEntry *template_strings;
    const InternEntry *own_strings;
} StateTables;

/* The last part to be written. */
void state_save(SnapshotDraft *draft);

StateTables state_read(InBytes part);

/* For an isolate that has the snapshot's heap. It becomes a user of the classes that the list,
 * which starts with the template's, has by id. False when out of memory. */
bool state_restore(Isolate *isolate, const StateTables *tables, const ClassList *classes);

#endif
