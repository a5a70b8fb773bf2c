/* emitter.h: what the parts of the back end share.
 *
 * Registers are allocated in the same forward walk that emits code: a linear scan that evicts the
 * value whose next use is furthest. A value that is ever evicted is stored once, where it is
 * defined, so its frame word is right wherever it is live. The walk therefore runs twice, and the
 * first run only finds those values. Nothing that it decides may depend on them. */
#ifndef VM_JIT_X86_64_EMITTER_H
#define VM_JIT_X86_64_EMITTER_H

#include "jit/backend.h"
#include "jit/helpers.h"
#include "jit/x86_64/assembler.h"
#include "runtime/object.h"

#define NEVER UINT32_MAX

/* For a node, whose id is also its position in block order. */
typedef struct {
    Node *node;
    LIST_OF(uint32_t) uses; /* Where it is an input. */
    LIST_OF(Node *)
    deaths; /* What is not live after it: first what its state needs, then inputs. */
    uint32_t state_deaths;
    bool is_unused;
    bool is_spilled;
    int16_t reg;
    int16_t hint;
    const Node *phi; /* One that it flows into, whose register it prefers. */
    uint32_t word;
} Lifetime;

typedef struct {
    Bits *live_in; /* Without its phis. */
    uint32_t start;
    uint32_t end;
    uint32_t first_call; /* In it; for a header, among the blocks that its loop usually runs. */
    uint32_t loop_end;
    Node *registers[REGISTER_COUNT]; /* On entry, once the first edge to it has been emitted. */
    bool has_registers;
    bool is_empty; /* It only jumps. */
    Section section;
    Label label;
} BlockPlan;

typedef struct {
    Graph *g;
    Assembler as;
    bool is_final;       /* The second run. */
    Lifetime *lifetimes; /* By id. Ids are dense, and 0 stands for every constant. */
    uint32_t value_count;
    size_t words;
    BlockPlan *plans;
    uint32_t outgoing_words;
    uint32_t frame_words;
    SiteTables tables;

    const Block *block;
    Node *node;
    Bits *live;
    Node *registers[REGISTER_COUNT];
    uint32_t pinned; /* A bit for each register that the current node is using. */
    Label last_trap; /* The code for the last site, if that is a guard's and can serve another. */
} Emitter;

static inline Lifetime *lifetime_of(const Emitter *e, const Node *node)
{
    return &e->lifetimes[node->id];
}

static inline BlockPlan *plan_of(const Emitter *e, const Block *block)
{
    return &e->plans[block->index];
}

static inline uint32_t width_of(const Node *node)
{
    return type_is_wide(node->type) ? X_WIDE : 0;
}

static inline uint32_t precision_of(const Node *node)
{
    return node->type == TYPE_DOUBLE ? X_F2 : X_F3;
}

static inline bool is_immediate(const Node *node)
{
    return node_is_constant(node) && fits_32(node->value);
}

static inline uint64_t constant_bits(const Node *node)
{
    return type_is_wide(node->type) ? (uint64_t)node->value : (uint32_t)node->value;
}

static inline bool node_is_call(const Node *node)
{
    return node->operation >= IR_CALL && node->operation <= IR_CALL_LEAF;
}

static inline Operand in_heap(Register ref, int64_t offset)
{
    return indexed(HEAP, ref, REF_SHIFT, offset);
}

#define IN_THREAD(member) at(THREAD, offsetof(Thread, member))

/* ---- liveness.c ---- */

void liveness_analyze(Emitter *e);

/* Gives each spilled value a frame word, between the two runs. */
void liveness_assign_words(Emitter *e);

/* ---- registers.c. Each register that these give stays the node's until it has been emitted. ----
 */

Register emitter_use(Emitter *e, Node *value);
Operand emitter_operand(Emitter *e, Node *value); /* Leaves a value in memory if it is there. */
Register emitter_temporary(Emitter *e);

/* Copies a value into a scratch register. */
void emitter_fetch(Emitter *e, Register to, const Node *value);

/* The register for the current node's value. It may be that of an input which dies here, so the
 * inputs must have been asked for, and any site recorded, before. */
Register emitter_define(Emitter *e, Register preferred);

/* For a call: puts the arguments in place, and gives up the registers that it does not keep. */
void emitter_pass_arguments(Emitter *e);

void emitter_enter_block(Emitter *e, const Block *block);
void emitter_end_node(Emitter *e);

/* Before the end of a block: settles which registers its successors find values in. */
void emitter_leave_block(Emitter *e);

/* ---- moves.c ---- */

typedef struct {
    Operand to;
    Operand from;
    const Node *constant; /* If that is what it moves. */
} Move;
typedef LIST_OF(Move) Moves;

Operand emitter_home(const Emitter *e, const Node *value);
Move emitter_move_of(const Emitter *e, Operand to, const Node *value);

/* As if all at once. */
void emitter_move_all(Emitter *e, Moves moves);

/* ---- sites.c ---- */

/* Records where everything is at the current node, and marks the call just emitted. */
void emitter_mark_site(Emitter *e);
void emitter_call_helper(Emitter *e, Helper helper);

/* Where the current guard goes if it fails. Some come back, to resume. */
Label emitter_trap(Emitter *e, Label resume);

/* ---- Each of these emits the current node, if it is of its kind. ---- */

bool emit_arithmetic(Emitter *e, Node *node);
bool emit_memory(Emitter *e, Node *node);
bool emit_runtime(Emitter *e, Node *node);

/* ---- conditions.c ---- */

/* Compares, and gives the flags that say that the test holds. */
Flags emit_test(Emitter *e, Test test);

/* Leaves the Class with the id in a register. */
void emit_class(Emitter *e, Register to, Register id);

#endif
