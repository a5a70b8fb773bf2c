/* hibernation.h: the steps that shrink one isolate. Only the hibernator's thread takes them, while
 * it counts among the isolate's users. */
#ifndef VM_HOST_HIBERNATION_H
#define VM_HOST_HIBERNATION_H

#include "runtime/isolate.h"

typedef struct {
    int64_t patience_ns; /* For each pause to begin. */
    bool may_delay;      /* It may be put off for a timer, or given up for new input. */
    bool is_full;        /* Asks for a full collection even if the old region has hardly grown. */
} Manner;

typedef enum {
    STEP_DONE,
    STEP_NEEDLESS, /* There was too little to gain, so only stacks have been trimmed. */
    STEP_PUT_OFF,  /* The isolate has not paused, is at work again, or has a timer due. */
    STEP_FAILED,   /* See hibernation_count. */
} StepOutcome;

/* Collects, and gives back the nursery and what is free of stacks and native memory. */
StepOutcome hibernation_settle(Isolate *isolate, Manner manner);

/* Settles the isolate, and moves its heap to disk. */
StepOutcome hibernation_enter(Isolate *isolate, Manner manner);

/* Takes the heap of an isolate that is awake off the disk. */
void hibernation_restore(Isolate *isolate);

/* Updates Rest.cached_bytes. A hibernated isolate first loses the cached pages that it has copied.
 */
void hibernation_measure(Isolate *isolate);

/* Counts a move to disk that has failed, with an error as in os/page_file.h. isolate is NULL for
 * a shelf. */
void hibernation_note_failure(int error, const Isolate *isolate, size_t bytes);

/* Any thread may call these. The first needs life.lock, unless the caller is a user. */
uint64_t hibernation_resident_bytes(Isolate *isolate);
void hibernation_count(AtollPaging *paging);

#endif
