/* method_shape.h: what the builder must know about a method's interpreter code before it starts.
 *
 * Liveness and types cover the whole method, since the interpreter may take over anywhere. Regions,
 * the basic blocks, cover only what the profile has seen run. */
#ifndef VM_JIT_FRONTEND_METHOD_SHAPE_H
#define VM_JIT_FRONTEND_METHOD_SHAPE_H

#include "jit/ir/ir.h"

/* A slot's type is an IrType or one of these. A literal is only bits, until a use shows its
 * type. */
enum { SLOT_NARROW_CONSTANT = TYPE_COUNT, SLOT_WIDE_CONSTANT, SLOT_UNUSABLE };

/* The slots that an instruction other than a move reads and writes. A long or double counts as
 * its first slot alone. */
typedef struct {
    uint16_t reads[3];
    uint16_t argument_slots; /* How many it also reads; see shape_argument_slot. */
    uint8_t read_count;
    uint8_t result; /* The type that it writes to a, or TYPE_VOID. */
    bool is_leader; /* It starts a basic block. */
    bool has_handler;
} InstructionShape;

typedef struct ShapeRegion ShapeRegion;

/* A basic block of interpreter code. Code that starts at a back edge enters its loops in the
 * middle. It therefore gets a copy of the regions for each loop around that edge, so that each loop
 * in the graph is entered only through its header. */
struct ShapeRegion {
    uint32_t start;
    uint32_t end;
    uint32_t copy;
    uint32_t order;
    LIST_OF(ShapeRegion *) successors;
    LIST_OF(ShapeRegion *) predecessors;
    uint32_t visit;
    float count;
    float trips;    /* For a header, how often it runs for each entry to its loop. */
    Bits *assigned; /* For a header, the slots that its loop writes; otherwise NULL. */
};

enum { MAX_COPIES = 6 };

typedef struct Shape Shape;
struct Shape {
    Shape *next;
    const Method *method;
    const Instruction *code;
    uint32_t length;
    uint32_t slot_count;
    size_t words; /* Of a set of slots. */
    Cell *cells;  /* A copy of the profile, which running threads do not change. */
    bool is_profiled;
    bool takes_locks;
    InstructionShape *instructions;
    Bits *live;      /* For each instruction, the slots that are live before it. */
    uint8_t **types; /* For each leader, the types of the slots before it. */

    int32_t entry;
    uint32_t copy_starts[MAX_COPIES];
    uint32_t copy_count;
    ShapeRegion **regions_at[MAX_COPIES];
    LIST_OF(ShapeRegion *) regions; /* In reverse postorder. */
    uint32_t reached;               /* How many instructions they hold. */
};

/* entry is METHOD_ENTRY or the position of a back edge. NULL if the method is too large, or has a
 * loop with two entries. */
Shape *shape_analyze(Arena *arena, const MethodData *data, int32_t entry);

/* The last part of shape_analyze. False if a loop has two entries. */
bool shape_find_regions(Arena *arena, Shape *shape, const MethodData *data);

static inline const Bits *shape_live(const Shape *shape, uint32_t position)
{
    return shape->live + position * shape->words;
}

/* Adds the slots that are needed if an instruction throws. Returns whether this frame would then
 * have work to do: a handler to try, or a lock to release. */
bool shape_add_handler_live(const Shape *shape, uint32_t position, Bits *live);

/* An instruction's successors are numbered from 0: a branch's target and then the next one, or a
 * switch's cases and then its default. */
uint32_t shape_successor_count(const Shape *shape, uint32_t position);
uint32_t shape_successor(const Shape *shape, uint32_t position, uint32_t index);
uint32_t shape_edge_count(const Shape *shape, uint32_t position, uint32_t index);
uint64_t shape_total_count(const Shape *shape, uint32_t position);

/* Whether an edge is left out of the graph, as it has never been taken. total is
 * shape_total_count. */
bool shape_is_pruned(const Shape *shape, uint32_t position, uint32_t index, uint64_t total);

/* The region that an edge from the end of another leads to; NULL if it is left out. */
ShapeRegion *shape_region(const Shape *shape, const ShapeRegion *from, uint32_t target);

/* How many slots a move writes, and which each comes from. 0 for any other instruction. */
unsigned shape_move_sources(const Instruction *instruction, uint16_t sources[static 4]);

/* Where an instruction finds the slot of its arguments that has this index. */
static inline unsigned shape_argument_slot(const Instruction *at, unsigned index)
{
    return !index && (instruction_info(at)->traits & OT_COPIES) ? at->c : at->b + index;
}

static inline const uint8_t *shape_bytecode(const Shape *shape, uint32_t position)
{
    return method_bytecode(shape->method) + code_bcis(shape->method->code)[position];
}

/* The member that a field access or call names. */
static inline MemberRef shape_member(const Shape *shape, uint32_t position)
{
    return constant_member(shape->method->holder->file,
                           read_u16(shape_bytecode(shape, position) + 1));
}

/* The kind of the elements that an array load or store moves. */
char shape_element_kind(const Shape *shape, uint32_t position);

#endif
