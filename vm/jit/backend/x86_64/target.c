/* The instructions that the portable back end asks for by itself; see backend/target.h. */
#include "jit/backend/x86_64/emit.h"

Register target_c_register(const Node *call, uint32_t index)
{
    static const uint8_t words[] = {R10, RDI, RSI, RDX, RCX, R8, R9};
    bool is_real = type_is_floating(node_input(call, index)->type);
    unsigned before = 0;
    for (uint32_t i = 0; i < index; i++)
        before += type_is_floating(node_input(call, i)->type) == is_real;
    INVARIANT(before < (is_real ? C_REAL_ARGUMENTS : COUNT_OF(words)));
    return is_real ? XMM0 + before : words[before];
}

/* With the return address, an odd number of words is a multiple of 16 bytes. */
uint32_t target_frame_words(uint32_t needed)
{
    return needed | 1;
}

void target_open_frame(Assembler *as, uint32_t words)
{
    asm_alu_constant(as, ALU_SUB, X_WIDE, in_register(RSP), 8 * (int32_t)words);
}

void target_move(Assembler *as, Home to, Home from)
{
    asm_move(as, at_home(to), at_home(from));
}

void target_load_constant(Assembler *as, Home to, uint64_t bits)
{
    Register reg = to.is_in_frame ? RAX : to.index;
    asm_load_constant(as, reg, bits);
    asm_move(as, at_home(to), in_register(reg));
}

void target_jump(Assembler *as, Label label)
{
    asm_jump(as, CC_ALWAYS, label);
}

void target_call_helper(Assembler *as, RuntimeHelper helper)
{
    asm_call(as, helper_stubs[helper]);
}
