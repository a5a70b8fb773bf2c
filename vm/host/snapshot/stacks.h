/* stacks.h: the threads of a snapshot: their frames, locks and waits.
 *
 * A thread is captured wherever a pause finds it, if it can go on from there with no C frame. That
 * is so at a poll, and in the waits of the class library. Below that it may be in calls of
 * reflection and in class initialisers, whose C code has a known rest. Anywhere else the capture is
 * tried again. */
#ifndef VM_HOST_SNAPSHOT_STACKS_H
#define VM_HOST_SNAPSHOT_STACKS_H

#include "host/snapshot/draft.h"

/* The part is a list of entries, each after its tag. A thread comes after its frames, which are in
 * order from the innermost, and its locks come after it. */
typedef enum { ENTRY_METHOD, ENTRY_FRAME, ENTRY_THREAD } EntryTag;

/* Its slots follow, and then the number of each at which an address starts. */
typedef struct {
    uint32_t holder; /* 0 for C code. */
    uint32_t index;
    uint32_t position;
    uint32_t slot_count;
    uint32_t address_count;
} SavedFrame;

typedef struct {
    uint32_t serial;
    Ref object;
    Ref current;
    Ref scoped_values;
    Ref awaited; /* The object for whose monitor it waits. */
    uint32_t lock_count;
    uint32_t permit;
    uint32_t excused_frames;
    uint8_t role;
    uint8_t stand;
    bool is_daemon;
    uint64_t stack_bytes;
    int64_t deadline; /* As System.nanoTime counts, or NO_DEADLINE. */
} SavedThread;

/* Whether all threads can be captured now. Ends the system calls in which they idle, so that none
 * can have had an effect that the snapshot would miss. */
bool stacks_are_ready(SnapshotDraft *draft);

/* After heap_copy_begin. The second is for the frames of a continuation. */
bool stacks_save(SnapshotDraft *draft);
void stacks_need_method(SnapshotDraft *draft, const Method *method);

/* The threads of a restored isolate. The first has the main thread's stack. */
typedef struct {
    Thread **threads;
    uint32_t count;
    intptr_t own_stand;
} RestoredThreads;

/* For the isolate's first thread, which becomes the main one. The second must follow, whatever the
 * first returns, and starts the others. */
bool stacks_restore(Thread *t, InBytes part, NumberedClasses numbered, const AddressRanges *ranges,
                    RestoredThreads *restored, Obstacle *obstacle);
void stacks_launch(Thread *t, RestoredThreads *restored);

#endif
