#include "jit/backend/x86_64/encoding.h"

#include <stddef.h>

#include "jit/backend/target.h"

enum {
    REX = 0x40,
    REX_W = 8,
    MOD_DISPLACEMENT_8 = 0x40,
    MOD_DISPLACEMENT_32 = 0x80,
    MOD_REGISTER = 0xc0
};

static bool fits_8(int64_t value)
{
    return value == (int8_t)value;
}

/* The kinds of Patch. */
enum { PATCH_RELATIVE, PATCH_TABLE_ENTRY, PATCH_MARKER };

/* The last field of an instruction: the distance from its end to a label. */
static void relative_to_end(Assembler *as, Label label)
{
    asm_add_patch(as, PATCH_RELATIVE, label, 0);
    asm_bytes(as, 0, 4);
}

void asm_table_entry(Assembler *as, Label label, Label table)
{
    asm_add_patch(as, PATCH_TABLE_ENTRY, label, table);
    asm_bytes(as, 0, 4);
}

static void encode_operand(Assembler *as, int reg, AsmOperand operand)
{
    unsigned field = (reg & 7U) << 3;
    unsigned base = operand.base & 7U;
    if (!operand.is_memory) {
        asm_bytes(as, MOD_REGISTER | field | base, 1);
        return;
    }
    if (operand.label) {
        asm_bytes(as, field | RBP, 1);
        relative_to_end(as, operand.label);
        return;
    }
    bool has_base = operand.base != NO_REGISTER;
    unsigned mod = !has_base || (!operand.displacement && base != RBP) ? 0
                   : fits_8(operand.displacement)                      ? MOD_DISPLACEMENT_8
                                                                       : MOD_DISPLACEMENT_32;
    if (operand.index == NO_REGISTER && base != RSP) {
        asm_bytes(as, mod | field | base, 1);
    } else {
        unsigned index = operand.index == NO_REGISTER ? RSP : operand.index & 7U;
        asm_bytes(as, mod | field | RSP, 1);
        asm_bytes(as, (unsigned)operand.scale << 6 | index << 3 | (has_base ? base : RBP), 1);
    }
    asm_bytes(as, (uint32_t)operand.displacement,
              mod == MOD_DISPLACEMENT_8 ? 1
              : mod || !has_base        ? 4
                                        : 0);
}

/* The R, X and B bits of a REX prefix. */
static unsigned extension_bits(int reg, AsmOperand operand)
{
    bool high_index = operand.is_memory && operand.index >= R8;
    bool high_base = !operand.label && operand.base != NO_REGISTER && (operand.base & 8);
    return (reg & 8U) >> 1 | (unsigned)high_index << 1 | high_base;
}

void asm_op(Assembler *as, uint32_t opcode, int reg, AsmOperand operand)
{
    if (opcode & X_LOCK)
        asm_bytes(as, 0xf0, 1);
    if (opcode & (X_66 | X_F2 | X_F3))
        asm_bytes(as, opcode & X_66 ? 0x66 : opcode & X_F2 ? 0xf2 : 0xf3, 1);
    unsigned rex = extension_bits(reg, operand) | (opcode & X_WIDE ? REX_W : 0);
    if (rex || ((opcode & X_BYTE) && (reg >= RSP || (!operand.is_memory && operand.base >= RSP))))
        asm_bytes(as, REX | rex, 1);
    unsigned count = opcode & 0xff0000 ? 3 : opcode & 0xff00 ? 2 : 1;
    asm_bytes(as, __builtin_bswap32(opcode << (32 - 8 * count)), count);
    encode_operand(as, reg, operand);
}

void asm_alu(Assembler *as, Alu alu, uint32_t wide, Register reg, AsmOperand operand)
{
    asm_op(as, (alu << 3 | 3) | wide, reg, operand);
}

void asm_alu_constant(Assembler *as, Alu alu, uint32_t wide, AsmOperand operand, int32_t value)
{
    asm_op(as, (fits_8(value) ? 0x83 : 0x81) | wide, alu, operand);
    asm_bytes(as, (uint32_t)value, fits_8(value) ? 1 : 4);
}

void asm_shift(Assembler *as, unsigned shift, uint32_t wide, Register reg, unsigned count)
{
    asm_op(as, X_SHIFT_CONSTANT | wide, (int)shift, in_register(reg));
    asm_bytes(as, count, 1);
}

/* shlx, shrx or sarx, of BMI2. */
void asm_shift_by(Assembler *as, unsigned shift, uint32_t wide, Register to, AsmOperand from,
                  Register count)
{
    unsigned prefix = shift == SHIFT_SHL ? 1 : shift == SHIFT_SAR ? 2 : 3;
    asm_bytes(as, 0xc4, 1);
    asm_bytes(as, (~extension_bits(to, from) & 7) << 5 | 2, 1);
    asm_bytes(as, (wide ? 0x80 : 0) | (~(unsigned)count & 15) << 3 | prefix, 1);
    asm_bytes(as, 0xf7, 1);
    encode_operand(as, to, from);
}

/* An opcode that holds a register in its lowest bits. */
static void op_with_register(Assembler *as, uint32_t wide, bool is_escaped, unsigned opcode,
                             Register reg)
{
    if (wide || reg >= R8)
        asm_bytes(as, REX | (wide ? REX_W : 0) | (reg >= R8), 1);
    asm_bytes(as, 0x0f, is_escaped);
    asm_bytes(as, opcode | (reg & 7U), 1);
}

void asm_swap_bytes(Assembler *as, uint32_t wide, Register reg)
{
    op_with_register(as, wide, true, 0xc8, reg);
}

void asm_load_constant(Assembler *as, Register reg, uint64_t value)
{
    if (reg >= XMM0) {
        asm_op(as, value ? X_MOVSD_LOAD : X_XORPS, reg,
               value ? at_literal(as, value) : in_register(reg));
    } else if (value > UINT32_MAX && fits_32((int64_t)value)) {
        asm_op(as, X_STORE_CONSTANT | X_WIDE, 0, in_register(reg));
        asm_bytes(as, value, 4);
    } else {
        op_with_register(as, value > UINT32_MAX ? X_WIDE : 0, false, 0xb8, reg);
        asm_bytes(as, value, value > UINT32_MAX ? 8 : 4);
    }
}

void asm_move(Assembler *as, AsmOperand to, AsmOperand from)
{
    bool from_xmm = !from.is_memory && from.base >= XMM0;
    if (to.is_memory && from.is_memory) {
        asm_move(as, in_register(RAX), from);
        asm_move(as, to, in_register(RAX));
    } else if (to.is_memory) {
        asm_op(as, from_xmm ? X_MOVSD_STORE : X_STORE | X_WIDE, from.base, to);
    } else if (operand_is(from, to.base)) {
        return;
    } else if (to.base >= XMM0) {
        asm_op(as,
               from.is_memory ? X_MOVSD_LOAD
               : from_xmm     ? X_MOVAPS
                              : X_MOVD_TO_XMM | X_WIDE,
               to.base, from);
    } else if (from_xmm) {
        asm_op(as, X_MOVD_FROM_XMM | X_WIDE, from.base, to);
    } else {
        asm_op(as, X_LOAD | X_WIDE, to.base, from);
    }
}

void asm_jump(Assembler *as, Flags flags, Label label)
{
    Spot target = asm_spot_of(as, label);
    int64_t distance = (int64_t)target.offset - asm_here(as).offset - 2;
    if (target.is_bound && target.section == as->section && fits_8(distance)) {
        asm_bytes(as, (flags == CC_ALWAYS ? 0xebU : 0x70U | flags) | (uint64_t)distance << 8, 2);
        return;
    }
    asm_bytes(as, flags == CC_ALWAYS ? 0xe9 : 0x800fU | flags << 8, flags == CC_ALWAYS ? 1 : 2);
    relative_to_end(as, label);
}

void target_align(Assembler *as, unsigned alignment)
{
    static const uint64_t no_ops[] = {0,        0x90,       0x9066,   0x001f0f, 0x00401f0f,
                                      0x441f0f, 0x441f0f66, 0x801f0f, 0x841f0f};
    for (unsigned left = -asm_here(as).offset % alignment; left;) {
        unsigned count = left < 8 ? left : 8;
        asm_bytes(as, no_ops[count], count);
        left -= count;
    }
}

void target_mark_site(Assembler *as, uint32_t site)
{
    asm_add_patch(as, PATCH_MARKER, 0, 0);
    asm_bytes(as, MARKER_OPCODE | site << 8, 1 + sizeof(SiteMarker));
}

void asm_call(Assembler *as, const void *function)
{
    asm_op(as, X_INDIRECT, INDIRECT_CALL, at_literal(as, (uintptr_t)function));
}

void target_patch(uint8_t *code, unsigned kind, uint32_t at, uint32_t to, uint32_t from)
{
    if (kind == PATCH_MARKER) {
        uint16_t distance = (uint16_t)(at / CODE_ALIGNMENT);
        memcpy(code + at + 1 + offsetof(SiteMarker, distance), &distance, sizeof distance);
    } else {
        uint32_t distance = to - (kind == PATCH_RELATIVE ? at + 4 : from);
        memcpy(code + at, &distance, sizeof distance);
    }
}
