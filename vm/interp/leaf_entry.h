/* leaf_entry.h: how the interpreter calls a leaf (see runtime/leaf.h).
 *
 * If a method has a leaf, its entry points at two instructions that are separate from its code:
 * try_leaf, and a return. If the leaf declines, the method's code runs from its start. */
#ifndef VM_INTERP_LEAF_ENTRY_H
#define VM_INTERP_LEAF_ENTRY_H

#include "interp/code.h"
#include "os/executable.h"
#include "runtime/leaf.h"

enum { LEAF_ENTRY_ARGUMENTS = 6 };

typedef struct {
    Instruction instructions[2];
    Routine routine;
    uint8_t slots[LEAF_ENTRY_ARGUMENTS]; /* Each argument's first slot; 0 if unused. */
    uint8_t wide;                        /* A bit for each long or double argument. */
    bool may_decline;
} LeafEntry;

/* The entry for a method whose code is published. */
const Instruction *leaf_entry_make(const Method *method);

static inline int64_t leaf_entry_argument(const LeafEntry *entry, const Slot *slots, unsigned index)
{
    const Slot *slot = &slots[entry->slots[index]];
    return entry->wide >> index & 1 ? (int64_t)((uint64_t)slot[1] << 32 | *slot) : *slot;
}

static inline int64_t leaf_entry_call(Thread *t, const LeafEntry *entry, const Slot *slots)
{
    typedef int64_t Function(Thread *, int64_t, int64_t, int64_t, int64_t, int64_t, int64_t);
    Function *function = (Function *)routine_function(entry->routine);
    if (!entry->wide)
        return function(t, slots[0], slots[1], slots[2], slots[3], slots[4], slots[5]);
    int64_t arguments[LEAF_ENTRY_ARGUMENTS];
    for (unsigned i = 0; i < LEAF_ENTRY_ARGUMENTS; i++)
        arguments[i] = leaf_entry_argument(entry, slots, i);
    return function(t, arguments[0], arguments[1], arguments[2], arguments[3], arguments[4],
                    arguments[5]);
}

#endif
