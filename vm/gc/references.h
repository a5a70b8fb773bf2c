/* references.h: soft, weak, final and phantom references, for both collectors.
 *
 * When a collector scans a Reference whose referent may die, it calls references_offer. The
 * References that are accepted are listed at the far end of the heap's work stack, and processed
 * once everything strongly reachable is known. */
#ifndef VM_GC_REFERENCES_H
#define VM_GC_REFERENCES_H

#include "gc/layout.h"

typedef enum { SOFT_KEEP, SOFT_CLEAR_STALE, SOFT_CLEAR } SoftPolicy;

typedef struct {
    Heap *heap;
    SoftPolicy soft_policy;
    int64_t stale_before; /* For SOFT_CLEAR_STALE, on the clock of SoftReference. */
    bool is_closed;
    size_t count;
    unsigned pending_strengths; /* A bit for each Strength that has added to the pending list. */
} Discovery;

typedef struct {
    /* Where an object is now if it has been reached, and otherwise 0. */
    Ref (*survivor)(void *context, Ref ref);
    /* Keeps alive the slot's object, and everything that the object refers to. */
    SlotVisitor *revive;
    void *context;
} Tracer;

Discovery references_begin(Heap *heap, SoftPolicy soft_policy);

/* If this returns false, the collector treats the referent as an ordinary field. */
bool references_offer(Discovery *discovery, Object *reference, const Class *cls);

/* Clears or revives referents, and adds to the isolate's pending list. */
void references_process(Discovery *discovery, const Tracer *tracer);

#endif
