#include "classfile/opcode.h"

#include <stdlib.h>

#define AS_INFO(name, code, ...) [code] = {#name, __VA_ARGS__},
const OpcodeInfo opcode_info[256] = {OPCODES(AS_INFO)};
#undef AS_INFO

static int32_t read_s32(const uint8_t *p)
{
    return (int32_t)read_u32(p);
}

static unsigned switch_operands(unsigned bci)
{
    return (bci + 4) & ~3U;
}

/* Not positive if the switch is malformed. */
static int64_t switch_length(const uint8_t *code, unsigned code_length, unsigned bci)
{
    bool is_table = code[bci] == OP_tableswitch;
    unsigned start = switch_operands(bci);
    unsigned cases = start + (is_table ? 12 : 8);
    if (cases > code_length)
        return 0;

    int64_t first = read_s32(code + start + 4);
    if (!is_table)
        return first < 0 ? 0 : cases - bci + 8 * first;
    int64_t high = read_s32(code + start + 8);
    return high < first ? 0 : cases - bci + 4 * (high - first + 1);
}

unsigned opcode_length_slow(const uint8_t *code, unsigned code_length, unsigned bci)
{
    int64_t length = 0;
    if (opcode_info[code[bci]].flags & OPF_SWITCH) {
        length = switch_length(code, code_length, bci);
    } else if (code[bci] == OP_wide && bci + 1 < code_length) {
        const OpcodeInfo *widened = &opcode_info[code[bci + 1]];
        length = widened->flags & OPF_WIDENS ? 2 * widened->bytes : 0;
    }
    return length <= code_length - bci ? (unsigned)length : 0;
}

int64_t opcode_branch_target(const uint8_t *code, unsigned bci)
{
    const uint8_t *operand = code + bci + 1;
    bool is_wide = code[bci] == OP_goto_w || code[bci] == OP_jsr_w;
    return (int64_t)bci + (is_wide ? read_s32(operand) : (int16_t)read_u16(operand));
}

unsigned opcode_shuffle_upper(Opcode op)
{
    const OpcodeInfo *info = &opcode_info[op];
    return op == OP_swap ? 1 : (unsigned)abs(info->pushes - info->pops);
}

unsigned opcode_shuffle_source(Opcode op, unsigned index)
{
    unsigned upper = opcode_shuffle_upper(op);
    return index < upper ? (uint8_t)opcode_info[op].pops - upper + index : index - upper;
}

LocalAccess opcode_local_access(const uint8_t *code, unsigned bci)
{
    unsigned op = code[bci];
    if (op >= OP_iload_0 && op <= OP_aload_3)
        return (LocalAccess){OP_iload + (op - OP_iload_0) / 4, (op - OP_iload_0) % 4};
    if (op >= OP_istore_0 && op <= OP_astore_3)
        return (LocalAccess){OP_istore + (op - OP_istore_0) / 4, (op - OP_istore_0) % 4};
    if (opcode_info[op].flags & OPF_WIDENS)
        return (LocalAccess){op, code[bci + 1]};
    if (op == OP_wide)
        return (LocalAccess){code[bci + 1], read_u16(code + bci + 2)};
    return (LocalAccess){OP_nop, 0};
}

Switch opcode_switch(const uint8_t *code, unsigned bci)
{
    const uint8_t *operands = code + switch_operands(bci);
    bool is_table = code[bci] == OP_tableswitch;
    uint32_t first = read_u32(operands + 4);
    return (Switch){bci, is_table ? read_u32(operands + 8) - first + 1 : first, is_table, operands};
}

int32_t switch_key(const Switch *cases, unsigned index)
{
    if (cases->is_table)
        return (int32_t)(read_u32(cases->operands + 4) + index);
    return read_s32(cases->operands + 8 + 8 * (size_t)index);
}

int64_t switch_target(const Switch *cases, unsigned index)
{
    size_t offset = index == cases->count ? 0 : 12 + (size_t)index * (cases->is_table ? 4 : 8);
    return (int64_t)cases->bci + read_s32(cases->operands + offset);
}
