/* sizing.h: an isolate's limits, from its spec, from java's options and from the defaults. */
#ifndef VM_HOST_OPTIONS_SIZING_H
#define VM_HOST_OPTIONS_SIZING_H

#include "runtime/options.h"

/* What java's options say about memory. Zero where they are silent. */
typedef struct {
    uint64_t heap_bytes;         /* -Xmx */
    uint64_t initial_heap_bytes; /* -Xms */
    uint64_t ram_bytes;          /* -XX:MaxRAM */
    double max_ram_percent;
    double min_ram_percent;
    bool has_direct_bytes; /* Needed because zero is a valid direct_bytes. */
    uint64_t direct_bytes;
    uint64_t metaspace_bytes;
    uint64_t thread_stack_bytes; /* -Xss */
} SizeOptions;

typedef struct {
    AtollLimits limits;   /* Those in force. Zero means none, but the heap always has one. */
    AtollLimits defaults; /* Those of them that neither the spec nor an option has set. */
    uint64_t direct_bytes;
    uint64_t thread_stack_bytes;
} Sizes;

/* The defaults are java's for an isolate that stands alone, and far lower for any other. */
Sizes sizing_settle(bool stands_alone, AtollLimits given, const SizeOptions *options);

#endif
