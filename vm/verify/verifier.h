/* verifier.h: the state of one verification. Private to verify/.
 *
 * What an instruction does to a frame is written once. Type checking and type inference differ in
 * how frames get from one instruction to another, and in a few rules marked by `inferring`.
 * The first failure sticks, and every function that can fail then returns false or NULL. */
#ifndef VM_VERIFY_VERIFIER_H
#define VM_VERIFY_VERIFIER_H

#include "classfile/opcode.h"
#include "verify/type.h"

enum {
    FRAME_THIS_UNINITIALIZED = 1,
    FRAME_MUST_THROW = 2, /* The constructor has caught an exception from super() or this(). */
};

typedef struct {
    Type *locals; /* Those from local_count on are TYPE_TOP, whatever is stored there. */
    Type *stack;
    unsigned local_count;
    unsigned depth;
    unsigned flags;
} TypeFrame;

/* What starts at an offset of the code. */
enum { MARK_INSTRUCTION = 1, MARK_TRY = 2 };

typedef struct {
    ExceptionHandler entry;
    Type catch_type;
    uint64_t frame_version; /* The frame_version that last flowed to this handler. */
} CatchSite;

/* Memory that is freed all at once. */
typedef struct VerifierChunk VerifierChunk;
typedef struct {
    VerifierChunk *chunks;
    size_t size;
} ChunkList;

struct Verifier {
    const ClassFile *file;
    Hierarchy *hierarchy;
    VerifyMessage *message;
    Verdict verdict;
    bool is_final;  /* Do not fall back to type inference after this failure. */
    bool inferring; /* Type inference, not type checking. */
    int64_t fuel;

    /* For the whole class. */
    ChunkList class_memory;
    const char *ends_in_jsr; /* The name of a method whose last instruction is a jsr. */
    TypeClass *classes;
    uint32_t *class_table; /* By a hash of the name: 1 + a class's number, or 0. */
    unsigned class_count;
    unsigned class_capacity; /* Half the size of the table. */
    union PoolFact {
        Type type;                /* For a Class entry or a field descriptor. */
        const MethodType *method; /* For a method descriptor. */
        uint8_t protection;       /* For a member; see member.c. */
    } * pool_facts;               /* Zero until it is worked out. */
    Type this_type;
    Type super_type; /* TYPE_TOP for the root class. */

    /* For the current method. */
    ChunkList method_memory;
    MethodInfo method;
    Type result;
    uint8_t *marks;
    CatchSite *handlers;
    uint64_t handlers_version;
    unsigned locals_in_use; /* For inference: how many locals the arguments and instructions use. */
    unsigned bci;
    TypeFrame frame;
    uint64_t frame_version; /* Advances whenever the locals or flags change. */

    /* Set by type checking or inference. enter_handler takes a frame to an exception handler.
     * local_initialized, which may be NULL, is called when a constructor call has changed a local's
     * type. */
    bool (*enter_handler)(Verifier *v, const TypeFrame *frame, unsigned target);
    void (*local_initialized)(Verifier *v, unsigned slot);
    void *flow;
};

/* verifier.c */

static inline bool verifier_ok(const Verifier *v)
{
    return v->verdict == VERIFY_OK;
}

/* These return false. Messages follow HotSpot's wording, and gain the method and offset. */
bool verifier_fail(Verifier *v, Verdict verdict, const char *format, ...)
    __attribute__((format(printf, 3, 4)));
#define verifier_reject(v, ...) verifier_fail(v, VERIFY_REJECTED, __VA_ARGS__)
bool verifier_give_up(Verifier *v);

/* Rejects a type found in a "stack" or "locals" slot. wanted may be NULL. */
bool verifier_mismatch(Verifier *v, const char *reason, const char *part, unsigned slot, Type found,
                       const char *wanted);

/* Takes steps from the fuel, and fails the class if that runs out. Call it for any work that the
 * length of the code does not bound. */
static inline bool verifier_spend(Verifier *v, size_t steps)
{
    v->fuel -= (int64_t)steps;
    return v->fuel >= 0 ? verifier_ok(v) : verifier_give_up(v);
}

/* Zeroed. */
void *verifier_alloc(Verifier *v, ChunkList *memory, size_t count, size_t size);
void chunks_free(ChunkList *memory);

static inline bool is_instruction(const Verifier *v, int64_t bci)
{
    return bci >= 0 && bci < v->method.code_length && (v->marks[bci] & MARK_INSTRUCTION);
}

/* The pool index of the current OPF_POOL instruction. */
static inline unsigned operand_index(const Verifier *v)
{
    const uint8_t *code = v->method.code + v->bci;
    return *code == OP_ldc ? code[1] : read_u16(code + 1);
}

/* frame.c: the current frame. A depth counts slots from the top of the stack, which is 0. */

static inline Type frame_local(const TypeFrame *frame, unsigned slot)
{
    return slot < frame->local_count ? frame->locals[slot] : TYPE_TOP;
}

bool frame_load(Verifier *v, const TypeFrame *from);
bool frame_save(Verifier *v, const TypeFrame *from, TypeFrame *to);
bool frame_set_local(Verifier *v, unsigned slot, Type type);

/* NULL if the stack is not that deep. */
Type *frame_peek(Verifier *v, unsigned depth);

/* Requires one slot to be assignable to a type. */
bool frame_expect(Verifier *v, unsigned depth, Type type);

/* A NULL reason stands for "Bad type on operand stack". */
bool frame_reject_operand(Verifier *v, unsigned depth, const char *reason, const char *wanted);

/* Rejects an operand as "Bad type on operand stack in" the current instruction. */
bool frame_reject_for_opcode(Verifier *v, unsigned depth, const char *wanted);

/* These take both slots of a long or double. */
bool frame_push(Verifier *v, Type type);
bool frame_pop(Verifier *v, Type type);

/* operands.c: the static constraints on the current instruction, except its branch targets. */
bool check_operands(Verifier *v);

/* instruction.c and member.c: apply the current instruction to the frame. jsr, ret and the targets
 * of branches are left to the caller. apply_instruction also calls reach_handlers. */
bool apply_instruction(Verifier *v);
bool apply_field_access(Verifier *v);
bool apply_invocation(Verifier *v);

/* handlers.c */
bool check_exception_table(Verifier *v);

/* Takes the frame's locals to each handler of the current instruction, with `flags` added to the
 * frame's. */
bool reach_handlers(Verifier *v, unsigned flags);

/* stack_map.c: decodes the StackMapTable, with the current frame as the initial frame. Returns an
 * array that has, for each offset, the declared frame or NULL. */
const TypeFrame **read_stack_map(Verifier *v);

/* type_check.c and type_inference.c: verify the method, from its first frame. */
bool check_types(Verifier *v);
bool infer_types(Verifier *v);

#endif
