/* encoding.h: encoding x86-64 instructions into an Assembler. */
#ifndef VM_JIT_BACKEND_X86_64_ENCODING_H
#define VM_JIT_BACKEND_X86_64_ENCODING_H

#include "jit/backend/assembler.h"
#include "jit/code/machine_frame.h"

/* A register, or memory: at base + (index << scale) + displacement, or at a label. */
typedef struct {
    bool is_memory;
    int8_t base;
    int8_t index;
    uint8_t scale;
    int32_t displacement;
    Label label;
} AsmOperand;

static inline AsmOperand in_register(Register reg)
{
    return (AsmOperand){.base = (int8_t)reg};
}

static inline AsmOperand indexed(Register base, Register index, unsigned scale,
                                 int64_t displacement)
{
    return (AsmOperand){true,           (int8_t)base,          (int8_t)index,
                        (uint8_t)scale, (int32_t)displacement, 0};
}

static inline AsmOperand at(Register base, int64_t displacement)
{
    return indexed(base, NO_REGISTER, 0, displacement);
}

static inline AsmOperand at_label(Label label)
{
    return (AsmOperand){.is_memory = true, .index = NO_REGISTER, .label = label};
}

static inline AsmOperand at_frame_word(int64_t word)
{
    return at(RSP, 8 * word);
}

static inline bool operand_is(AsmOperand operand, Register reg)
{
    return !operand.is_memory && operand.base == reg;
}

/* An opcode has its bytes in the low 24 bits, the last one lowest. The bits above ask for
 * prefixes. */
enum {
    X_66 = 1 << 24,
    X_F2 = 1 << 25,
    X_F3 = 1 << 26,
    X_WIDE = 1 << 27,
    X_BYTE = 1 << 28, /* It names a byte register. */
    X_LOCK = 1 << 29,

    X_STORE_8 = 0x88 | X_BYTE,
    X_STORE = 0x89,
    X_LOAD = 0x8b,
    X_LEA = 0x8d,
    X_TEST = 0x85,
    X_MOVSXD = 0x63 | X_WIDE,
    X_MOVZX_8 = 0x0fb6 | X_BYTE,
    X_MOVZX_16 = 0x0fb7,
    X_MOVSX_8 = 0x0fbe | X_BYTE,
    X_MOVSX_16 = 0x0fbf,
    X_IMUL = 0x0faf,
    X_IMUL_CONSTANT = 0x69,
    X_CMOV = 0x0f40,
    X_SET = 0x0f90 | X_BYTE,
    X_CMPXCHG = 0x0fb1 | X_LOCK,
    X_POPCNT = 0x0fb8 | X_F3,
    X_TZCNT = 0x0fbc | X_F3,
    X_LZCNT = 0x0fbd | X_F3,
    X_MOVAPS = 0x0f28,
    X_MOVSD_LOAD = 0x0f10 | X_F2,
    X_MOVSD_STORE = 0x0f11 | X_F2,
    X_MOVD_TO_XMM = 0x0f6e | X_66,
    X_MOVD_FROM_XMM = 0x0f7e | X_66,
    X_XORPS = 0x0f57,
    X_UCOMIS = 0x0f2e,
    X_ROUNDSD = 0x0f3a0b | X_66,
    /* These take X_F2 for doubles, or X_F3 for floats. */
    X_SSE_LOAD = 0x0f10,
    X_SSE_STORE = 0x0f11,
    X_CVT_FROM_INTEGER = 0x0f2a,
    X_CVT_TO_INTEGER = 0x0f2c,
    X_SSE_SQRT = 0x0f51,
    X_SSE_ADD = 0x0f58,
    X_SSE_MUL = 0x0f59,
    X_CVT_TO_OTHER = 0x0f5a,
    X_SSE_SUB = 0x0f5c,
    X_SSE_DIV = 0x0f5e,
    /* For these, asm_op takes one of the opcode extensions below in place of a register. */
    X_STORE_CONSTANT_8 = 0xc6,
    X_STORE_CONSTANT = 0xc7,
    X_ALU_CONSTANT_8 = 0x80,
    X_SHIFT_CONSTANT = 0xc1,
    X_SHIFT_CL = 0xd3,
    X_UNARY = 0xf7,
    X_INDIRECT = 0xff,
    X_BIT_CONSTANT = 0x0fba,
};

typedef enum { ALU_ADD, ALU_OR, ALU_AND = 4, ALU_SUB, ALU_XOR, ALU_CMP } Alu;
enum { SHIFT_ROL = 0, SHIFT_SHL = 4, SHIFT_SHR = 5, SHIFT_SAR = 7 };
enum { UNARY_NEG = 3, UNARY_IMUL = 5, UNARY_IDIV = 7, INDIRECT_CALL = 2, INDIRECT_JUMP = 4 };
enum { BIT_RESET = 6, BIT_FLIP = 7 };

/* The condition codes, by their encoding. */
typedef enum {
    CC_O,
    CC_NO,
    CC_B,
    CC_AE,
    CC_E,
    CC_NE,
    CC_BE,
    CC_A,
    CC_S,
    CC_NS,
    CC_P,
    CC_NP,
    CC_L,
    CC_GE,
    CC_LE,
    CC_G,
    CC_ALWAYS,
} Flags;

static inline Flags flags_negate(Flags flags)
{
    return flags ^ 1;
}

static inline bool fits_32(int64_t value)
{
    return value == (int32_t)value;
}

void asm_op(Assembler *as, uint32_t opcode, int reg, AsmOperand operand);

/* wide is X_WIDE or 0. None of the moves changes the flags. */
void asm_alu(Assembler *as, Alu alu, uint32_t wide, Register reg, AsmOperand operand);
void asm_alu_constant(Assembler *as, Alu alu, uint32_t wide, AsmOperand operand, int32_t value);
void asm_shift(Assembler *as, unsigned shift, uint32_t wide, Register reg, unsigned count);
void asm_shift_by(Assembler *as, unsigned shift, uint32_t wide, Register to, AsmOperand from,
                  Register count);
void asm_swap_bytes(Assembler *as, uint32_t wide, Register reg);
void asm_load_constant(Assembler *as, Register reg, uint64_t value);

/* Moves 64 bits between registers of either kind and memory. From memory to memory, it uses rax. */
void asm_move(Assembler *as, AsmOperand to, AsmOperand from);

void asm_jump(Assembler *as, Flags flags, Label label);
void asm_call(Assembler *as, const void *function);

/* An entry of a jump table: the 32-bit distance from the table's start to a label. */
void asm_table_entry(Assembler *as, Label label, Label table);

static inline AsmOperand at_literal(Assembler *as, uint64_t bits)
{
    return at_label(asm_literal(as, bits));
}

#endif
