/* generator.h: what the parts of the back end share.
 *
 * Registers are allocated in the same forward walk that emits code: a linear scan that evicts the
 * value whose next use is furthest. A value that is ever evicted is stored once, where it is
 * defined, so its frame word is right wherever it is live. The walk therefore runs twice, and the
 * first run only finds those values. Nothing that it decides may depend on them. */
#ifndef VM_JIT_BACKEND_GENERATOR_H
#define VM_JIT_BACKEND_GENERATOR_H

#include "jit/backend/backend.h"
#include "jit/backend/x86_64/encoding.h"
#include "jit/code/helpers.h"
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

    const IrBlock *block;
    Node *node;
    Bits *live;
    Node *registers[REGISTER_COUNT];
    uint32_t pinned; /* A bit for each register that the current node is using. */
    Label last_trap; /* The code for the last site, if that is a guard's and can serve another. */
} Generator;

static inline Lifetime *lifetime_of(const Generator *gen, const Node *node)
{
    return &gen->lifetimes[node->id];
}

static inline BlockPlan *plan_of(const Generator *gen, const IrBlock *block)
{
    return &gen->plans[block->index];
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

static inline AsmOperand in_heap(Register ref, int64_t offset)
{
    return indexed(HEAP, ref, REF_SHIFT, offset);
}

#define IN_THREAD(member) at(THREAD, offsetof(Thread, member))

/* ---- liveness.c ---- */

void liveness_analyze(Generator *gen);

/* Gives each spilled value a frame word, between the two runs. */
void liveness_assign_words(Generator *gen);

/* ---- registers.c. Each register that these give stays the node's until it has been emitted. ----
 */

Register regalloc_use(Generator *gen, Node *value);
AsmOperand operand_of(Generator *gen, Node *value); /* Leaves a value in memory if it is there. */
Register regalloc_temporary(Generator *gen);

/* Copies a value into a scratch register. */
void regalloc_fetch(Generator *gen, Register to, const Node *value);

/* The register for the current node's value. It may be that of an input which dies here, so the
 * inputs must have been asked for, and any site recorded, before. */
Register regalloc_define(Generator *gen, Register preferred);

/* For a call: puts the arguments in place, and gives up the registers that it does not keep. */
void regalloc_pass_arguments(Generator *gen);

void regalloc_enter_block(Generator *gen, const IrBlock *block);
void regalloc_end_node(Generator *gen);

/* Before the end of a block: settles which registers its successors find values in. */
void regalloc_leave_block(Generator *gen);

/* ---- moves.c ---- */

typedef struct {
    AsmOperand to;
    AsmOperand from;
    const Node *constant; /* If that is what it moves. */
} Move;
typedef LIST_OF(Move) Moves;

AsmOperand regalloc_home(const Generator *gen, const Node *value);
Move move_of(const Generator *gen, AsmOperand to, const Node *value);

/* As if all at once. */
void moves_emit(Generator *gen, Moves moves);

/* ---- sites.c ---- */

/* Records where everything is at the current node, and marks the call just emitted. */
void site_mark(Generator *gen);
void site_call_helper(Generator *gen, RuntimeHelper helper);

/* Where the current guard goes if it fails. Some come back, to resume. */
Label site_trap(Generator *gen, Label resume);

/* ---- Each of these emits the current node, if it is of its kind. ---- */

bool emit_arithmetic(Generator *gen, Node *node);
bool emit_memory(Generator *gen, Node *node);
bool emit_runtime(Generator *gen, Node *node);

/* ---- conditions.c ---- */

/* Compares, and gives the flags that say that the test holds. */
Flags emit_test(Generator *gen, Test test);

/* Leaves the Class with the id in a register. */
void emit_class(Generator *gen, Register to, Register id);

#endif
