/* code.h: the form in which the interpreter runs a method.
 *
 * Bytecode is translated once, for all isolates, into instructions on registers: a frame's slots,
 * which are the locals, one slot for its monitors, and the operand stack. Most loads, stores and
 * constants thereby become operands. Code is never changed afterwards; what an instruction names
 * is found through the class's links and constants (see classes/slots.h). */
#ifndef VM_INTERP_CODE_H
#define VM_INTERP_CODE_H

#include <string.h>

#include "runtime/class.h"
#include "runtime/thread.h"

/* The letters are the members of an Instruction; a to e usually name slots. Operations named as in
 * the JVMS put their result in a, and take their operands from b and c or, with the suffix _k, from
 * b and the constant k. Stores take their value from a. Branches compare a with b or, with the
 * suffix _k, with imm, and jump by k bytes. In an operation that needs a link, k is the link's
 * index. */
/* clang-format off */
#define OPERATIONS(X)                                                                              \
    X(translate)      /* The entry of a method that has no code yet. */                            \
    X(exit)           /* Returns to the C code that called Java. */                                \
    X(call_native)    /* The body of a native method whose result has kind b. */                   \
    X(try_leaf)       /* See leaf_entry.h. */                                                      \
    X(move) X(move_wide)                                                                           \
    X(move2) X(move3) X(move4) /* From b, c, d and e to a and the slots after it. */               \
    X(constant) X(constant_wide)                                                                   \
    X(load_constant)  /* A reference, at offset k in the class's state. */                         \
    X(load_dynamic)   /* A dynamic constant of kind c, at pool index b. */                         \
    X(load_mirror)                                                                                 \
    X(iadd) X(isub) X(imul) X(idiv) X(irem) X(iand) X(ior) X(ixor) X(ishl) X(ishr) X(iushr)        \
    X(iadd_k) X(imul_k) X(iand_k) X(ior_k) X(ixor_k) X(ishl_k) X(ishr_k) X(iushr_k)                \
    X(ladd) X(lsub) X(lmul) X(ldiv) X(lrem) X(land) X(lor) X(lxor) X(lshl) X(lshr) X(lushr)        \
    X(ladd_k) X(land_k) X(lshl_k) X(lshr_k) X(lushr_k)                                             \
    X(fadd) X(fsub) X(fmul) X(fdiv) X(frem) X(dadd) X(dsub) X(dmul) X(ddiv) X(drem)                \
    X(ineg) X(lneg) X(fneg) X(dneg)                                                                \
    X(i2l) X(i2f) X(i2d) X(l2i) X(l2f) X(l2d) X(f2i) X(f2l) X(f2d) X(d2i) X(d2l) X(d2f)            \
    X(i2b) X(i2c) X(i2s)                                                                           \
    X(lcmp) X(fcmpl) X(fcmpg) X(dcmpl) X(dcmpg)                                                    \
    X(if_eq) X(if_ne) X(if_lt) X(if_ge) X(if_gt) X(if_le)                                          \
    X(if_eq_k) X(if_ne_k) X(if_lt_k) X(if_ge_k) X(if_gt_k) X(if_le_k)                              \
    X(if_leq) X(if_lne) X(if_llt) X(if_lge) X(if_lgt) X(if_lle)                                    \
    X(jump)                                                                                        \
    X(loop)           /* A jump that polls first. */                                               \
    X(poll)                                                                                        \
    /* The key is in a. Then come k cases and the default: jumps, with a case's key in imm. */     \
    X(table_switch) X(lookup_switch)                                                               \
    /* Array elements, by width. 32 also serves floats, and loads of references. */                \
    X(load_s8) X(load_u16) X(load_s16) X(load_32) X(load_64)                                       \
    X(store_8) X(store_16) X(store_32) X(store_64) X(store_ref)                                    \
    X(array_length)                                                                                \
    X(get_s8) X(get_u16) X(get_s16) X(get_32) X(get_64)                                            \
    X(put_8) X(put_16) X(put_32) X(put_64) X(put_ref)                                              \
    /* A field of the method's own class, at offset k. */                                          \
    X(get_own_32) X(get_own_64) X(put_own_32) X(put_own_ref)                                       \
    X(get_static_s8) X(get_static_u16) X(get_static_s16) X(get_static_32) X(get_static_64)         \
    X(put_static_8) X(put_static_16) X(put_static_32) X(put_static_64) X(put_static_ref)           \
    /* The arguments, from slot b on, become the callee's locals. The first is copied from c. */   \
    X(invoke_static) X(invoke_special) X(invoke_virtual) X(invoke_interface)                       \
    X(invoke_basic)                                                                                \
    /* Here c is the slot after the arguments. invoke_site puts there the appendix of the call     \
     * site whose constant is at offset k; invoke_site_on also has a receiver. For the             \
     * invoke_member forms, c holds the MemberName to call. */                                     \
    X(invoke_site) X(invoke_site_on) X(invoke_member) X(invoke_member_selecting)                   \
    X(construct_root) /* The root class's constructor, on a. */                                    \
    X(return_void) X(return_32) X(return_64) X(return_boolean)                                     \
    X(new_object) X(new_primitives) X(new_references)                                              \
    X(new_nested)     /* With c lengths, from b on. */                                             \
    X(check_receiver) /* For invokespecial in an interface: a must implement the interface. */     \
    X(check_cast) X(instance_of) X(throw)                                                          \
    /* The frame's lock slot (see code_lock_slot) is a; for monitor_enter and monitor_exit it      \
     * is b, and a is the object. */                                                               \
    X(begin_locking) X(end_locking) X(monitor_enter) X(monitor_exit)
/* clang-format on */

#define AS_ENUM(name) DO_##name,
typedef enum { OPERATIONS(AS_ENUM) } Operation;
#undef AS_ENUM

struct Instruction {
    uint16_t operation;
    uint16_t a;
    union {
        struct {
            uint16_t b;
            uint16_t c;
        };
        int32_t imm; /* A wide constant's lower half. */
    };
    union {
        struct {
            uint16_t d;
            uint16_t e;
        };
        int32_t k;
    };
};

/* An exception handler, for the instructions from first to before end. */
typedef struct {
    uint32_t first;
    uint32_t end;
    uint32_t target;
    uint32_t catch_type; /* A pool index; 0 catches everything. */
} Handler;

struct Code {
    const Instruction *instructions;
    const uint16_t *bcis; /* bcis and map_offsets have an entry for each instruction. */
    /* The offset in maps of the instruction's reference map: a bit for each slot, set if the slot
     * holds a reference when the instruction begins. */
    const uint32_t *map_offsets;
    const uint8_t *maps;
    const Handler *handlers;
    uint32_t instruction_count;
    uint32_t handler_count;
};

struct Frame {
    const Method *method; /* NULL where C code called Java, or where compiled code took over. */
    const Instruction *ip;
    Slot *slots;
    union {
        const Link *links;
        void *compiled; /* If method is NULL: the innermost compiled machine frame, or NULL. */
    };
    MethodData *data; /* NULL unless the method is being profiled. */
};

/* Where the slots of a call from C would start. */
static inline Slot *frame_slots_end(const Thread *t)
{
    const Frame *frame = t->stack.frame;
    return frame == t->stack.frames_end ? t->stack.slots
           : frame->method              ? frame->slots + frame->method->frame_slots
                                        : frame->slots;
}

/* The slot after the locals. It holds how many locks the thread had when the frame began. */
static inline unsigned code_lock_slot(const MethodInfo *method)
{
    return method->max_locals > method->arg_slots ? method->max_locals : method->arg_slots;
}

static inline unsigned code_stack_base(const MethodInfo *method)
{
    return code_lock_slot(method) + 1;
}

static inline size_t frame_position(const Frame *frame)
{
    return (size_t)(frame->ip - frame->method->code->instructions);
}

/* Zeroes a frame's slots from `arguments` on, after a call from it has thrown. The frame's map
 * still lists the arguments as references, but the callee may have overwritten them. */
static inline void frame_clear_arguments(const Frame *frame, Slot *arguments)
{
    if (frame->method)
        memset(arguments, 0,
               (size_t)(frame->slots + frame->method->frame_slots - arguments) * sizeof(Slot));
}

/* The bytecode that the frame's current instruction came from. */
static inline const uint8_t *frame_bytecode(const Frame *frame)
{
    return frame->method->info->code + frame->method->code->bcis[frame_position(frame)];
}

#endif
