/* emit.h: what the files that turn nodes into x86-64 instructions share. */
#ifndef VM_JIT_BACKEND_X86_64_EMIT_H
#define VM_JIT_BACKEND_X86_64_EMIT_H

#include <stddef.h>

#include "jit/backend/generator.h"
#include "jit/backend/x86_64/encoding.h"
#include "runtime/object.h"

static inline uint32_t width_of(const Node *node)
{
    return type_is_wide(node->type) ? X_WIDE : 0;
}

static inline uint32_t precision_of(const Node *node)
{
    return node->type == TYPE_DOUBLE ? X_F2 : X_F3;
}

/* The instruction that reads a node's storage into a whole register. */
static inline uint32_t load_opcode(const Node *node)
{
    static const uint32_t opcodes[] = {
        [STORAGE_S8] = X_MOVSX_8,   [STORAGE_U8] = X_MOVZX_8, [STORAGE_S16] = X_MOVSX_16,
        [STORAGE_U16] = X_MOVZX_16, [STORAGE_32] = X_LOAD,    [STORAGE_64] = X_LOAD | X_WIDE};
    return type_is_floating(node->type) ? X_SSE_LOAD | precision_of(node) : opcodes[node->storage];
}

static inline bool is_immediate(const Node *node)
{
    return node_is_constant(node) && fits_32(node->value);
}

static inline AsmOperand in_heap(Register ref, int64_t offset)
{
    return indexed(HEAP, ref, REF_SHIFT, offset);
}

#define IN_THREAD(member) at(THREAD, offsetof(Thread, member))

static inline AsmOperand at_home(Home home)
{
    return home.is_in_frame ? at_frame_word(home.index) : in_register(home.index);
}

/* An input of the current node, for an instruction that can also read it from memory. */
static inline AsmOperand operand_of(Generator *gen, Node *value)
{
    return node_is_constant(value) ? at_literal(&gen->as, constant_bits(value))
                                   : at_home(regalloc_use_in_place(gen, value));
}

/* ---- Each of these emits the node if it is of its kind, and says whether it was. ---- */

bool emit_arithmetic(Generator *gen, Node *node);
bool emit_memory(Generator *gen, Node *node);
bool emit_runtime(Generator *gen, Node *node);

/* ---- emit_conditions.c ---- */

/* Compares, and returns the flags that will be set if the test holds. */
Flags emit_test(Generator *gen, Test test);

/* Loads the address of the Class that has an id. */
void emit_class(Generator *gen, Register to, Register id);

#endif
