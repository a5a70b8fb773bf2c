/* restore.h: starting an isolate from its snapshot. */
#ifndef VM_HOST_SNAPSHOT_RESTORE_H
#define VM_HOST_SNAPSHOT_RESTORE_H

#include "runtime/thread.h"

typedef enum {
    RESTORE_OVER,    /* The program has been resumed and its main thread is done, or the isolate has
                        failed. */
    RESTORE_REFUSED, /* Nothing has been done. */
    RESTORE_WITHDRAWN /* It must start as usual, but start_open_heap and start_enter have been done.
                       */
} RestoreOutcome;

/* For the first thread of an isolate that has been given a snapshot, while it shares the host's
 * descriptors. */
RestoreOutcome restore_run(Thread *t);

#endif
