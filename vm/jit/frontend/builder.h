/* builder.h: what the parts of the front end share.
 *
 * The builder interprets a method abstractly: each slot of the frame holds a node instead of a
 * value. An instruction makes all its guards before it has any effect, so that after a failed guard
 * the interpreter can run it from the start.
 *
 * Where code cannot be reached, as after a guard that is sure to fail, the current block is NULL.
 * Nodes may still be built then, and are dropped. */
#ifndef VM_JIT_FRONTEND_BUILDER_H
#define VM_JIT_FRONTEND_BUILDER_H

#include "jit/code/domain.h"
#include "jit/frontend/method_shape.h"
#include "jit/ir/fold.h"

/* A path that has reached a point where paths meet, with its slots. */
typedef struct {
    IrBlock *block;
    Node **slots;
} IncomingPath;
typedef LIST_OF(IncomingPath) IncomingPaths;

/* A path on which a call returns. An inlined call may have several. */
typedef struct {
    IrBlock *block;
    Node *value;
} Result;
typedef LIST_OF(Result) Results;

typedef struct {
    IncomingPaths arrivals;
    IrBlock *header; /* Once a loop has been entered. */
    Node **phis;     /* By slot. */
} MergePoint;

/* One method being built, and the instruction that it is at. */
typedef struct Activation Activation;
struct Activation {
    Activation *caller;
    MethodData *data;
    const Shape *shape;
    uint32_t scope;
    uint32_t depth; /* Of inlining, not counting methods that must always be inlined. */
    uint32_t full_depth;
    uint32_t stack_bytes; /* Of its interpreter frame and its callers'. */
    FrameState *caller_state;
    bool callers_catch; /* One of them has a handler or a lock. */
    Results *results;   /* NULL unless it is inlined. */
    MergePoint *joins;  /* By region. */

    const ShapeRegion *region;
    uint32_t position;
    Node **slots;
    FrameState *state;
};

typedef struct {
    Graph *g;
    Thread *t;
    Domain *domain;
    IrBlock *block;
    Activation *a;
    Shape *shapes;
    uint32_t node_budget;
    bool has_failed;
    bool has_calls;

    /* witness.c */
    Caution caution;
    Ref image_end;
    Witness *witnesses;
    FactDraft *entry_fact;
    FactDraft *open_fact; /* The fact of the last guard in open_block. It may still grow. */
    const IrBlock *open_block;
} Builder;

/* An instruction whose guards have failed in this many compilations gets no more speculation. */
enum { MAX_TRAPS = 3 };

static inline const Instruction *current_instruction(const Builder *b)
{
    return &b->a->shape->code[b->a->position];
}

static inline const Cell *current_cell(const Builder *b)
{
    return &b->a->shape->cells[b->a->position];
}

static inline const Class *current_class(const Builder *b)
{
    return b->a->data->method->holder;
}

static inline Node *int_constant(const Builder *b, int64_t value)
{
    return graph_constant(b->g, TYPE_INT, value);
}

static inline Node *long_constant(const Builder *b, int64_t value)
{
    return graph_constant(b->g, TYPE_LONG, value);
}

static inline Node *null_constant(const Builder *b)
{
    return graph_constant(b->g, TYPE_REF, 0);
}

/* ---- nodes.c ---- */

/* Appends a node to the current block, unless it folds to another. */
Node *builder_add(Builder *b, Node *node);
Node *builder_node(Builder *b, IrOperation operation, IrType type, Node *first, Node *second);
Node *builder_node_with(Builder *b, IrOperation operation, IrType type, Node *input, int64_t value);
Node *builder_fence(Builder *b, MemoryOrder order);
Node *builder_test(Builder *b, Test test);
Node *builder_narrow(Builder *b, Node *value, char kind);
Node *builder_coerce(Builder *b, Node *value, IrType type);

/* Calls and returns pass floats and doubles as their bits. */
IrType builder_passed_type(IrType type);

/* Appends a node that may look at the stack and throw. The interpreter takes over with `state` if
 * the code goes stale meanwhile. Only an allocation, where no thread stays for long, has none. */
Node *builder_add_site(Builder *b, Node *node, FrameState *state);

Node *builder_read(Builder *b, unsigned slot, IrType type);
void builder_write(Builder *b, unsigned slot, Node *value);
Node **builder_copy_slots(const Builder *b);

/* builder_state resumes at the current instruction. builder_call_state resumes when the
 * instruction, which is a call or takes a lock, has ended or thrown. */
FrameState *builder_state(Builder *b);
FrameState *builder_call_state(Builder *b);
/* A call state that also has the object to lock, so that the interpreter can start over. */
FrameState *builder_lock_state(Builder *b);

void builder_guard(Builder *b, Test test, Trap trap);
void builder_trap(Builder *b, Trap trap);

/* Ends the block with a branch. A side that cannot be taken is NULL. */
typedef struct {
    IrBlock *yes;
    IrBlock *no;
} Fork;
Fork builder_fork(Builder *b, Test test, float probability);
void builder_jump(Builder *b, IrBlock *to);

/* builder_refine returns the same value, with more known about it. builder_assume refines the slots
 * by a test that is known to hold. */
Node *builder_refine(Builder *b, Node *value, Knowledge more);
void builder_assume(Builder *b, Test test);
Node *builder_non_null(Builder *b, Node *value, Trap trap);

/* Keeps a class for as long as the code. */
void builder_pin(Builder *b, const Class *cls);

/* ---- joins.c ---- */

/* Takes the current path to the region that starts at a position. */
void builder_go_to(Builder *b, uint32_t position);

/* Joins the paths in a new block, with phis, before the current instruction. */
void builder_merge(Builder *b, const IncomingPaths *arrivals);
void builder_enter_loop(Builder *b, MergePoint *join);

/* ---- build.c ---- */

/* Builds a method from the current block on, given the slots that it starts with. */
void builder_run(Builder *b, Activation *a);

/* Gives a call's results to the current instruction, and goes on after it. */
void builder_deliver(Builder *b, const Results *results);
void builder_finish(Builder *b, Results *results, Node *value);

/* ---- witness.c ---- */

/* The current instruction's link. If it is not resolved yet, this builds a trap and returns
 * zero. */
Link witness_link(Builder *b);

/* A class's state, which is expected to be loaded or initialised. */
Node *witness_state(Builder *b, const Class *cls, ExpectationKind kind);

/* A field's stability. A FINAL field is a constant. A STABLE field is one only once it is not zero.
 * STABLE + n says the same of the elements of the array in the field, down to n dimensions. */
enum { FINAL, STABLE };

/* A field that will not change again, if its value can be known now; otherwise NULL. */
Node *witness_field(Builder *b, Node *object, uint32_t offset, char kind, unsigned stability);
Node *witness_element(Builder *b, Node *array, int64_t index, char kind);

/* The object that a constant is in this isolate, or NULL. */
const Object *witness_object(const Node *value);

/* How a comparison of two constant objects comes out in this isolate. No fact covers that. */
Truth witness_compare(Test test);

/* The class that a value is the mirror of, if that can be known. */
const Class *witness_mirrored(Builder *b, Node *mirror);

/* Ends the open fact, because what comes next may not run, or not soon. Later expectations get a
 * guard of their own. */
void witness_close_fact(Builder *b);
Node *witness_fact_guard(Builder *b, FactDraft **fact);

/* ---- Each of these builds the current instruction, if it is of its kind. ---- */

bool build_arithmetic(Builder *b);
bool build_control(Builder *b);
bool build_access(Builder *b);
bool build_object_use(Builder *b);
void build_call(Builder *b);

/* ---- access.c ---- */

Node *builder_load(Builder *b, Node *object, uint32_t offset, char kind, unsigned alias);

/* Appends a STORE or STORE_RAW, with a value as its last input. A plain store of a reference
 * becomes one that publishes. */
Node *builder_store(Builder *b, Node *store, Node *value);

Node *builder_length(Builder *b, Node *array);
unsigned builder_array_alias(char kind);

/* Loads a reference that the interpreter sets once, and traps if it has not yet. */
Node *builder_load_once_set(Builder *b, Node *object, uint32_t offset);
Node *builder_mirror(Builder *b, const Class *cls);

/* ---- objects.c ---- */

/* The classes that the profile has seen here, the commonest first. */
typedef struct {
    const Class *classes[2];
    float shares[2];
    unsigned count;
    bool is_complete;
} Receivers;
Receivers builder_receivers(Builder *b);

Node *builder_class_id(Builder *b, Node *object);
Test builder_is_exactly(Builder *b, Node *object, const Class *cls);
Node *builder_instance_of(Builder *b, Node *object, const Class *cls);
Node *builder_new(Builder *b, const Class *cls, Node *length);

/* ---- inline.c and intrinsics.c ---- */

typedef LIST_OF(Node *) Arguments;

/* Calls or inlines exactly this method. The receiver has been checked for null. */
void builder_call_method(Builder *b, const Method *method, Arguments arguments, Results *results);

/* Whether builder_call_method would inline it, or use an intrinsic or a leaf. */
bool builder_would_inline(Builder *b, const Method *method);
Node *builder_call_node(Builder *b, IrOperation operation, IrType type, Arguments arguments);

/* After these, the current block is NULL unless the real method may still have to be called. */
void builder_try_intrinsic(Builder *b, const MethodData *data, Arguments arguments,
                           Results *results);
void builder_try_leaf(Builder *b, const MethodData *data, Arguments arguments, Results *results);

/* ---- build_foreign.c ---- */

/* The last argument is the entry point. */
void builder_call_foreign(Builder *b, Arguments arguments, Results *results);

#endif
