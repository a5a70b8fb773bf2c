/* stacks.h: all the call stacks that an isolate holds, in its class records and its profiles. */
#ifndef VM_RUNTIME_TIMING_STACKS_H
#define VM_RUNTIME_TIMING_STACKS_H

#include "runtime/isolate.h"
#include "runtime/timing/recording.h"
#include "runtime/timing/records.h"

/* Call before any of the isolate's classes is released, and when it has gone idle; see
 * stack_table_settle. May wait for a page. */
static inline void stacks_settle(Isolate *isolate)
{
    if (isolate->records)
        records_settle_stacks(isolate->records);
    recording_settle_stacks(isolate);
}

#endif
