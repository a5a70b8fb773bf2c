/* ir.h: the compiler's form of a method: a graph of blocks, with nodes in SSA form.
 *
 * A reference is a Ref, so no pointer into an object lives across a collection. Every check is a
 * guard, which deoptimises when it fails.
 *
 * ir_check holds a graph to these rules. A value's definition dominates its uses. A block ends with
 * exactly one IR_ENDS node. A block with several successors is the only predecessor of each. A
 * loop's header has one predecessor outside the loop, which comes first. Each node has a memory
 * order that suits its operation. */
#ifndef VM_JIT_IR_IR_H
#define VM_JIT_IR_IR_H

#include "jit/code/facts.h"
#include "jit/ir/arena.h"
#include "jit/ir/vocabulary.h"

typedef struct IrBlock IrBlock;
typedef struct Node Node;
typedef struct FrameState FrameState;

typedef struct {
    Condition condition;
    Node *left;
    Node *right;
    bool if_unordered; /* The outcome when either is NaN. */
} Test;

/* Loads and stores in different alias classes never touch the same memory. A field's class is a
 * hash of its name, below ALIAS_FIELDS. Then comes one class for each kind of array element. */
enum { ALIAS_COUNT = 64, ALIAS_FIELDS = 52 };
enum {
    ALIAS_REFERENCE_ELEMENTS = ALIAS_FIELDS,
    ALIAS_POLLED = ALIAS_COUNT - 2, /* Other threads may change it, wherever this one can pause. */
    ALIAS_ONCE = ALIAS_COUNT - 1,   /* Set once, and never by compiled code. */
    ALIAS_CONSTANT,                 /* Never changes. */
};

/* The slots of one interpreter frame that deoptimisation must fill. */
struct FrameState {
    FrameState *parent; /* The caller's, if this frame is inlined. */
    uint32_t scope;
    uint32_t position;
    uint32_t count;
    uint32_t visit;
    uint16_t *slots;
    Node **values;
};

/* The values of a virtual object's fields at one node, for deoptimisation. */
typedef struct ObjectState ObjectState;
struct ObjectState {
    ObjectState *next;
    Node *object;
    uint32_t count;
    Node **stores; /* For each field, some store to it, which tells its offset and storage. */
    Node **values;
};

/* What the front end knows about a reference. */
typedef struct Witness Witness;
typedef struct {
    const Class *cls;       /* It is null or an instance of this, unless this is NULL. */
    const Witness *witness; /* If it is a constant; see frontend/witness.c. */
    bool is_exact;
    bool is_non_null;
} Knowledge;

struct Node {
    uint8_t operation;
    uint8_t type;
    uint8_t condition;
    uint8_t storage;
    uint8_t alias;
    uint8_t order;
    uint8_t trap;
    bool if_unordered;
    bool needs_no_barrier;
    bool catches;   /* A site whose frame may catch an exception, or must unlock for one. */
    bool is_marked; /* Free for a pass to use, and false between passes. */
    uint32_t id;
    LIST_OF(Node *) inputs;
    int64_t value;
    const void *target;
    Knowledge known;

    uint32_t scope; /* With position, the instruction that it came from, if it is a site. */
    uint32_t position;
    FrameState *state;
    ObjectState *object_states;

    IrBlock *block;
    Node *previous;
    Node *next;
    Node *replacement; /* See graph_replace. */
};

struct IrBlock {
    Node *first; /* Phis come first. */
    Node *last;
    LIST_OF(IrBlock *) predecessors;
    LIST_OF(IrBlock *) successors;
    float frequency; /* How often it runs for each entry to the method. */

    /* Set by pass_block_order. */
    uint32_t index;
    uint32_t visit;
    IrBlock *dominator;
    uint32_t tree_start; /* It dominates the tree_size blocks numbered from this. */
    uint32_t tree_size;
    IrBlock *loop;       /* The header of the innermost loop that it is in. */
    IrBlock *outer_loop; /* For a header. */
};

/* A Fact that may still grow. */
typedef struct {
    LIST_OF(Expectation) expectations;
    uint32_t number;
} FactDraft;

enum { CONSTANT_BUCKETS = 128 };

typedef struct {
    Arena *arena;
    IrBlock *entry;
    LIST_OF(IrBlock *) blocks; /* In reverse postorder, after pass_block_order. */
    uint32_t node_count;
    uint32_t live_node_count; /* After pass_sweep. */
    uint32_t block_count;
    uint32_t visit;
    Node *constants[CONSTANT_BUCKETS];
    LIST_OF(Scope) scopes;
    LIST_OF(FactDraft *) facts;
    uint32_t witnessed_count; /* How many constant objects IR_HELD may name, from 1. */
    uint32_t first_held;      /* With held_count, set by pass_held_places. */
    uint32_t held_count;
    LIST_OF(const Class *) classes;    /* Pinned. */
    LIST_OF(const MethodData *) bound; /* As in a Compiled. */
} Graph;

/* Whether it has any of these traits. */
static inline bool node_is(const Node *node, unsigned traits)
{
    return (ir_traits[node->operation] & traits) != 0;
}

static inline bool node_is_constant(const Node *node)
{
    return node->operation == IR_CONSTANT;
}

/* Whether its memory order holds it, and the loads around it, in place. */
static inline bool node_is_ordered(const Node *node)
{
    return order_info[node->order].is_barrier;
}

static inline Node *node_input(const Node *node, size_t index)
{
    return node->inputs.items[index];
}

static inline Node *node_last_input(const Node *node)
{
    return node_input(node, node->inputs.count - 1);
}

/* Follows replacements, and REFINE nodes, to the node that computes the value. */
static inline Node *node_actual(Node *node)
{
    while (node->replacement)
        node = node->replacement;
    return node;
}

/* A bit for each alias class that must be loaded again after the node: it may have changed that
 * memory, or have let other threads' changes be seen. */
uint64_t node_kills(const Node *node);

static inline bool node_calls_c(const Node *node)
{
    return node->operation == IR_CALL_C || node->operation == IR_CALL_CRITICAL;
}

Test node_test(const Node *node);
void node_set_test(Graph *g, Node *node, Test test);

/* The test with the opposite outcome. */
Test test_negate(Test test);

/* The same test with its inputs swapped. Only for a relation. */
Test test_mirror(Test test);

/* Calls visit on each value in a node's frame state and object states. */
void node_visit_state(Node *node, void (*visit)(void *context, Node **value), void *context);

/* 32-bit values are kept sign-extended. Equal constants are the same node. */
Node *graph_constant(Graph *g, IrType type, int64_t value);

/* In no block yet. Either input may be NULL. */
Node *graph_node(Graph *g, IrOperation operation, IrType type, Node *first, Node *second);
IrBlock *graph_block(Graph *g, float frequency);

/* Takes a node out of its block. Its uses go to the replacement at the next graph_forward. */
void graph_replace(Node *node, Node *replacement);
void graph_forward(Graph *g);

/* Inserts before a node or, if that is NULL, at the end. */
void block_insert(IrBlock *block, Node *node, Node *before);
void block_remove(Node *node);
void block_connect(Graph *g, IrBlock *from, IrBlock *to);

/* Removes an edge, with its inputs to phis. */
void block_disconnect(IrBlock *from, IrBlock *to);
uint32_t block_predecessor_index(const IrBlock *block, const IrBlock *predecessor);

static inline bool block_dominates(const IrBlock *a, const IrBlock *b)
{
    return b->tree_start - a->tree_start < a->tree_size;
}

static inline bool block_is_header(const IrBlock *block)
{
    return block->loop == block;
}

static inline bool block_is_in_loop(const IrBlock *block, const IrBlock *header)
{
    const IrBlock *loop = block ? block->loop : NULL;
    while (loop && loop != header)
        loop = loop->outer_loop;
    return loop != NULL;
}

#define EACH_BLOCK(block, g)                                                            \
    for (IrBlock **block##_at = (g)->blocks.items, *block = NULL;                       \
         block##_at < (g)->blocks.items + (g)->blocks.count && ((block) = *block##_at); \
         block##_at++)

/* The body may remove or move the current node. */
#define EACH_NODE(node, block)                             \
    for (Node *node = (block)->first, *node##_next = NULL; \
         (node) && (node##_next = (node)->next, true); (node) = node##_next)
#define EACH_PHI(node, block)                                                         \
    for (Node *node = (block)->first, *node##_next = NULL;                            \
         (node) && (node)->operation == IR_PHI && (node##_next = (node)->next, true); \
         (node) = node##_next)

#endif
