/* emitter.h: the translator's output, and its picture of the operand stack.
 *
 * A pushed local or constant is not copied to its place on the stack until something needs it
 * there; until then the emitter only notes where the value is. To make that copy is to *settle* the
 * value. Between blocks, every value is settled. A failure sets has_failed, and later calls then do
 * no harm. */
#ifndef VM_INTERP_EMITTER_H
#define VM_INTERP_EMITTER_H

#include "interp/code.h"
#include "interp/flow.h"

/* One slot of the operand stack. A long or double takes two, which are tracked separately. */
typedef struct {
    uint32_t value; /* A constant, or the slot that holds it. */
    bool is_constant;
    bool is_wide; /* The lower half of a long or double. */
} Operand;

typedef struct {
    Instruction instruction;
    const FlowBlock *target; /* For a branch. */
    uint32_t map_offset;
    uint16_t bci;
} Emitted;

typedef struct {
    Thread *thread;
    FlowState state;   /* The slots' types before the current bytecode. */
    Operand *operands; /* Indexed like the slots; those of locals are not used. */
    unsigned slot_count;
    unsigned stack_base;
    unsigned top;
    unsigned bci;
    Emitted *emitted;
    uint32_t count;
    uint32_t capacity;
    /* 1 + the index of the last instruction, if its result is on top of the stack; otherwise 0. A
     * store to a local can then redirect that result, and needs no move. */
    uint32_t producer;
    uint8_t *maps;
    uint32_t maps_size;
    uint32_t maps_capacity;
    Emitted spare; /* What emit returns when it has no room. */
    bool has_failed;
} Emitter;

/* The caller gives back the working memory that an emitter has taken. */
bool emitter_init(Thread *t, Emitter *e, const MethodInfo *method);
void emitter_destroy(Emitter *e);

/* Starts a block, whose entry state the caller has copied to e->state. */
void emitter_begin_block(Emitter *e);

/* The result is valid until the next instruction is emitted. */
Emitted *emit(Emitter *e, Instruction instruction);

/* Emits an instruction whose result, of width slots, goes on the stack. Sets the instruction's
 * member a to that slot. */
void emit_producing(Emitter *e, Instruction instruction, unsigned width);

void emitter_push_constant(Emitter *e, uint64_t bits, unsigned width);
void emitter_push_slot(Emitter *e, unsigned slot, unsigned width);

/* Pops a value, and returns the slot to read it from. */
uint16_t emitter_pop(Emitter *e, unsigned width);

/* Pops the top value only if it is a constant that fits in 32 bits. */
bool emitter_pop_constant(Emitter *e, unsigned width, int32_t *value);

void emitter_store(Emitter *e, unsigned local, unsigned width);

/* Settles the stack values that are still read from these locals. Call it before changing a local
 * other than through emitter_store. */
void emitter_release_locals(Emitter *e, unsigned local, unsigned width);

/* Copies the top count slots to below the skip slots under them. */
void emitter_duplicate(Emitter *e, unsigned count, unsigned skip);
void emitter_swap(Emitter *e);

/* Copies the values of the stack slots [first, end) into those slots, where they are not there
 * yet. */
void emitter_settle(Emitter *e, unsigned first, unsigned end);

#endif
