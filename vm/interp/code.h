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
    return frame->method->info->code + frame->method->code->bcis[frame_position(frame)];
}

#endif
