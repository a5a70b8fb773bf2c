/* hprof.h: heap dumps, in the format that HotSpot writes and heap analysers read.
 *
 * A class's state and mirror appear as the class. What they hold besides its static fields appears
 * as further statics with names in angle brackets, as do the fields that the VM adds to objects. */
#ifndef VM_HOST_HEAP_HPROF_H
#define VM_HOST_HEAP_HPROF_H

#include "runtime/types.h"

typedef struct {
    int fd;         /* Of a regular file. The isolate stays paused while it is written. */
    bool collects;  /* Or else dead objects are dumped too. */
    int gzip_level; /* 0 for none. */
    /* Shown as the innermost frame of the thread that dumps; or NULL. Analysers find the thread
     * that has run out of memory by the error's constructor there. */
    const Method *top_frame;
    uint64_t max_bytes;               /* 0 for no limit. */
    const _Atomic bool *is_abandoned; /* Or NULL. */
} DumpRequest;

/* For a thread that has called safepoint_begin; ends the pause. Needs little memory, and nothing of
 * the heap. Returns 0 or an errno value, as atoll_isolate_dump_heap gives it. */
int hprof_dump_and_resume(Thread *t, DumpRequest request);

#endif
