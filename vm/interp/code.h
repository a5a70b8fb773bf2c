/* code.h: the form in which the interpreter runs a method.
 *
 * Bytecode is translated once, for all isolates, into instructions on registers: a frame's slots,
 * which are the locals, one slot for its monitors, and the operand stack. Most loads, stores and
 * constants thereby become operands. Code is never changed afterwards; what an instruction names
 * is found through the class's links and constants (see classes/slots.h). */
#ifndef VM_INTERP_CODE_H
#define VM_INTERP_CODE_H

#include <string.h>

#include "interp/operations.h"
#include "runtime/class.h"
#include "runtime/thread.h"

/* operations.h says what each operation makes of its operands. */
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
    uint32_t catch_link; /* The index of catch_type's link. */
} Handler;

/* After the instructions come the handlers, the offsets of the reference maps if there are any, a
 * bci for each instruction, and the maps. */
struct Code {
    const NativeCall *native; /* Published, for a native method that the VM implements. */
    uint32_t instruction_count;
    uint32_t handler_count;
    /* The slot after the locals. It holds how many locks the thread had when the frame began. */
    uint16_t lock_slot;
    uint16_t map_bytes;
    Instruction instructions[];
};

/* Where a handler finds its exception: the first slot of the operand stack. */
static inline unsigned code_exception_slot(const Code *code)
{
    return code->lock_slot + 1U;
}

static inline const Handler *code_handlers(const Code *code)
{
    return (const Handler *)(code->instructions + code->instruction_count);
}

/* If maps are no larger than an offset, each instruction has a map of its own. Otherwise it has the
 * offset of one, which neighbours may share. */
static inline uint32_t code_map_offset_count(const Code *code)
{
    return code->map_bytes > sizeof(uint32_t) ? code->instruction_count : 0;
}

static inline const uint32_t *code_map_offsets(const Code *code)
{
    return (const uint32_t *)(code_handlers(code) + code->handler_count);
}

static inline const uint16_t *code_bcis(const Code *code)
{
    return (const uint16_t *)(code_map_offsets(code) + code_map_offset_count(code));
}

static inline const uint8_t *code_maps(const Code *code)
{
    return (const uint8_t *)(code_bcis(code) + code->instruction_count);
}

/* A bit for each slot, set if the slot holds a reference when the instruction begins. */
static inline const uint8_t *code_map(const Code *code, size_t position)
{
    return code_maps(code) + (code_map_offset_count(code) ? code_map_offsets(code)[position]
                                                          : position * code->map_bytes);
}

struct Frame {
    const Method *method; /* NULL where C code called Java, or where compiled code took over. */
    const Instruction *ip;
    Slot *slots;
    union {
        const Link *links;
        void *compiled; /* If method is NULL: the innermost compiled machine frame, or NULL. */
    };
    union {
        MethodData *data; /* NULL unless the method is being profiled. */
        bool is_stale;    /* If method is NULL: none of its compiled frames may go on. */
    };
};

/* Where the slots of a call from C would start. */
static inline Slot *frame_slots_end(const Thread *t)
{
    const Frame *frame = t->stack.frame;
    return frame == t->stack.frames_end ? t->stack.slots
           : frame->method              ? frame->slots + frame->method->frame_slots
                                        : frame->slots;
}

/* The slots in which a frame passes arguments are its callee's locals, and the callee's map
 * describes them. So a caller's own slots end where the callee's start. */
static inline uint32_t frame_own_slots(const Thread *t, const Frame *frame)
{
    return frame == t->stack.frame ? frame->method->frame_slots
                                   : (uint32_t)(frame[-1].slots - frame->slots);
}

static inline unsigned code_lock_slot(const MethodInfo *method)
{
    return method->max_locals > method->arg_slots ? method->max_locals : method->arg_slots;
}

static inline unsigned code_stack_base(const MethodInfo *method)
{
    return code_lock_slot(method) + 1;
}

static inline const OperationInfo *instruction_info(const Instruction *instruction)
{
    return &operation_info[instruction->operation];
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
    return method_bytecode(frame->method) + code_bcis(frame->method->code)[frame_position(frame)];
}

#endif
