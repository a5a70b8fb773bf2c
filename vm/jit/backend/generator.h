/* generator.h: what the parts of the back end share.
 *
 * One forward walk over the blocks both allocates registers and emits code. It is a linear scan:
 * when no register is free, it evicts the value whose next use is furthest away.
 *
 * A value that is evicted anywhere is "spilled". It is stored to the frame once, where it is
 * defined, so that its frame word is right wherever it is live. That must be known at the
 * definition, so the walk runs twice: a trial run finds the spilled values, and the final run emits
 * the code that is kept. Both must choose the same registers, so no choice may depend on whether a
 * value is spilled. */
#ifndef VM_JIT_BACKEND_GENERATOR_H
#define VM_JIT_BACKEND_GENERATOR_H

#include "jit/backend/backend.h"
#include "jit/backend/target.h"

#define NEVER UINT32_MAX

typedef LIST_OF(Node *) NodeList;

/* What the back end knows about one node. Liveness renumbers the nodes from 1 in block order, so an
 * id is also a position in the code. Every constant and virtual object gets id 0. */
typedef struct {
    Node *node;
    LIST_OF(uint32_t) uses; /* The nodes that have it as an input, in order. */
    NodeList deaths;        /* The values that it is the last to need. */
    uint32_t state_deaths;  /* The first so many of those are in its state, and the rest inputs. */
    bool is_unused;
    bool is_spilled;
    int16_t reg;     /* Where it is now, or NO_REGISTER. */
    int16_t hint;    /* The register in which a call will want it. */
    const Node *phi; /* One that it flows into, whose register it prefers. */
    uint32_t word;   /* In the frame, if it is spilled. */
} Lifetime;

typedef struct {
    Bits *live_in;  /* Without its phis. */
    uint32_t start; /* The ids of its nodes are from start to before end. */
    uint32_t end;
    uint32_t first_call; /* Or NEVER. For a loop's header, the first that the loop usually runs. */
    uint32_t loop_end;   /* For a header, the end of its loop's last block. */
    Node *registers[REGISTER_COUNT]; /* On entry. The first edge to the block chooses them. */
    bool has_registers;
    bool is_empty; /* It only jumps, so the final run leaves it out. */
    Section section;
    Label label;
} BlockPlan;

struct Generator {
    Graph *g;
    Assembler as;
    bool is_final;       /* Or else this is the trial run. */
    Lifetime *lifetimes; /* By id. */
    uint32_t value_count;
    size_t words;            /* Of a set of ids. */
    BlockPlan *plans;        /* By the block's index. */
    uint32_t outgoing_words; /* The frame's first words, in which calls pass arguments. */
    uint32_t frame_words;
    SiteTables tables;

    /* Where the walk is. */
    const IrBlock *block;
    Node *node;
    Bits *live;
    Node *registers[REGISTER_COUNT];
    RegisterSet pinned; /* Those that the current node is using. */
    Label last_trap;    /* The exit of the last site, if that was a guard. The next may share it. */
};

static inline Lifetime *lifetime_of(const Generator *gen, const Node *node)
{
    return &gen->lifetimes[node->id];
}

static inline BlockPlan *plan_of(const Generator *gen, const IrBlock *block)
{
    return &gen->plans[block->index];
}

/* Zero-extended to 64 bits. */
static inline uint64_t constant_bits(const Node *node)
{
    return type_is_wide(node->type) ? (uint64_t)node->value : (uint32_t)node->value;
}

/* How many of a call's arguments go in registers. The rest go in the frame's first words. */
static inline uint32_t call_register_count(const Node *call)
{
    if (node_calls_c(call))
        return call->inputs.count;
    if (call->operation == IR_CALL_RUNTIME && call->value == HELPER_call_foreign)
        return 0;
    return call->operation == IR_CALL_LEAF ? LEAF_REGISTER_ARGUMENTS : REGISTER_ARGUMENTS;
}

static inline Register call_register(const Node *call, uint32_t index)
{
    return node_calls_c(call) ? target_c_register(call, index) : argument_register(index);
}

/* Where a value that is not a constant is now. */
static inline Home home_of(const Generator *gen, const Node *value)
{
    const Lifetime *lifetime = lifetime_of(gen, value);
    INVARIANT(lifetime->reg != NO_REGISTER || lifetime->is_spilled);
    return lifetime->reg != NO_REGISTER ? home_register(lifetime->reg) : home_word(lifetime->word);
}

/* ---- liveness.c ---- */

/* Numbers the nodes, and makes the lifetimes and the plans. */
void liveness_analyze(Generator *gen);

/* Gives each spilled value a frame word, between the two runs. */
void liveness_assign_words(Generator *gen);

/* ---- block_layout.c ---- */

void layout_choose_sections(Generator *gen);

/* Where a jump to a block should go, which is past any empty blocks. */
Label layout_label(const Generator *gen, const IrBlock *block);

/* Ends the current block's code with a jump to another, unless that one's code comes next. */
void layout_go_to(Generator *gen, const IrBlock *block);

/* Which of a branch's two successors the conditional jump should go to. */
unsigned layout_jumping_side(const Generator *gen);

/* ---- regalloc.c. A register that these return is pinned until the current node ends. ---- */

/* Brings an input into a register. */
Register regalloc_use(Generator *gen, Node *value);

/* Leaves an input that is not a constant where it is, which may be in the frame. */
Home regalloc_use_in_place(Generator *gen, const Node *value);

Register regalloc_temporary(Generator *gen);

/* Copies a value into a register that the caller is free to overwrite. */
void regalloc_fetch(Generator *gen, Register to, const Node *value);

/* The register for the current node's value. It may be that of an input which dies here, so first
 * ask for all the inputs, and record any site. */
Register regalloc_define(Generator *gen, Register preferred);

/* For a call: puts the arguments in place, and empties the registers that it does not keep. */
void regalloc_pass_arguments(Generator *gen);

void regalloc_enter_block(Generator *gen, const IrBlock *block);
void regalloc_end_node(Generator *gen);

/* Before a block's last jump: moves values to where its successors expect them. */
void regalloc_leave_block(Generator *gen);

/* ---- moves.c ---- */

typedef struct {
    Home to;
    Home from;
    const Node *constant; /* If this is not NULL, it is what is moved, and from is nowhere. */
} Move;
typedef LIST_OF(Move) Moves;

Move move_of(const Generator *gen, Home to, const Node *value);
void move_emit(Generator *gen, Move move);

/* Has the effect of reading every source before writing any destination. */
void moves_emit(Generator *gen, Moves moves);

/* ---- site_tables.c ---- */

/* Makes a site of the call that has just been emitted: records where every live value is. */
void site_mark(Generator *gen);
void site_call_helper(Generator *gen, RuntimeHelper helper);

/* Where the current guard jumps if it fails. If the trap may resume, it then jumps to resume. */
Label site_trap(Generator *gen, Label resume);

#endif
