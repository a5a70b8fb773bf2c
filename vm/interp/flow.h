/* flow.h: the basic blocks of verified bytecode, and which slots hold references in each.
 *
 * A subroutine (jsr) is analysed once for each chain of calls that leads to it, as if it had been
 * inlined. Such a chain is a context; code outside subroutines is in context 0. */
#ifndef VM_INTERP_FLOW_H
#define VM_INTERP_FLOW_H

#include "classfile/classfile.h"
#include "runtime/types.h"

/* A long or double is SLOT_LOWER and then SLOT_UPPER. Either alone is what is left of one.
 * A value of SLOT_RETURN + n is the return address of context n. */
typedef uint16_t SlotType;
enum { SLOT_OTHER, SLOT_REFERENCE, SLOT_LOWER, SLOT_UPPER, SLOT_RETURN };

typedef struct {
    SlotType *types; /* For each slot of the frame, up to the top of the stack. */
    unsigned top;
} FlowState;

typedef struct FlowBlock FlowBlock;
struct FlowBlock {
    FlowState entry; /* types is NULL if the block is never reached. */
    uint32_t start;
    uint32_t end;
    uint32_t context;
    uint32_t first_instruction; /* For the translator. */
    FlowBlock *next_queued;
    bool is_queued;
};

typedef struct {
    FlowBlock *blocks; /* One for each leader, in order. */
    uint32_t parent;
    uint32_t subroutine;
    uint32_t return_bci;
} Context;

typedef struct {
    Thread *thread;
    const ClassFile *file;
    const MethodInfo *method;
    unsigned slot_count;
    uint16_t *block_index; /* By bci: 1 + the index of the block that starts there, or 0. */
    uint32_t block_count;
    Context *contexts;
    uint32_t context_count;
    uint32_t context_capacity;
    FlowBlock *queue;
    size_t budget; /* Bytes that the analysis may still allocate. */
    bool uses_monitors;
    bool has_failed;
} Flow;

/* False if memory runs out, or the method would need an unreasonable amount. Either way, the
 * caller destroys the flow, and gives back the working memory that it took. */
bool flow_analyze(Thread *t, Flow *flow, const ClassFile *file, const MethodInfo *method);
void flow_destroy(Flow *flow);

static inline FlowBlock *flow_block(const Flow *flow, uint32_t context, int64_t bci)
{
    return &flow->contexts[context].blocks[flow->block_index[bci] - 1];
}

/* Sets state to the types on entry: the arguments, and SLOT_OTHER up to the empty operand stack. */
void flow_entry_state(const MethodInfo *method, FlowState *state);

/* Applies the instruction at bci, unless it is jsr, which only flow_transfer understands. */
void flow_step(const Flow *flow, unsigned bci, FlowState *state);

/* Where the jsr or ret at bci goes from block. A jsr pushes its address onto state. */
FlowBlock *flow_transfer(Flow *flow, const FlowBlock *block, unsigned bci, FlowState *state);

/* Sets the flag of each slot at which a long or double starts when the instruction at bci begins.
 * There is one for each slot of the frame. False as for flow_analyze. */
bool flow_find_wide(Thread *t, const Method *method, unsigned bci, bool *is_wide);

#endif
