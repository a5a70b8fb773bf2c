/* Stepping over an access to native memory that has faulted in compiled code; see
 * interp/compiled.h. */
#include "jit/backend/x86_64/encoding.h"
#include "jit/code/code_cache.h"

enum { ESCAPE = 0x0f, PREFIX_66 = 0x66, PREFIX_LOCK = 0xf0, PREFIX_F2 = 0xf2, PREFIX_F3 = 0xf3 };

/* An instruction with a memory operand, as asm_op encodes it. */
typedef struct {
    uint16_t opcode;
    unsigned reg;
    bool is_16_bit;
    const uint8_t *end; /* Before any constant. */
} Decoded;

static Decoded decode(const uint8_t *at)
{
    Decoded found = {0};
    for (; *at == PREFIX_LOCK || *at == PREFIX_66 || *at == PREFIX_F2 || *at == PREFIX_F3; at++)
        found.is_16_bit |= *at == PREFIX_66;
    unsigned rex = (*at & 0xf0) == 0x40 ? *at++ : 0;
    found.opcode = *at == ESCAPE ? *at++ << 8 : 0;
    found.opcode |= *at++;

    unsigned mod = *at >> 6;
    unsigned base = *at & 7;
    found.reg = (*at++ >> 3 & 7) | (rex & 4) << 1;
    if (base == RSP)
        base = *at++ & 7;
    found.end = at + (mod == 1 ? 1 : mod || base == RBP ? 4 : 0);
    return found;
}

/* The cases are what emit_memory.c emits for raw addresses. */
bool compiled_skip_access(ucontext_t *interrupted)
{
    static const uint8_t saved_as[XMM0] = {REG_RAX, REG_RCX, REG_RDX, REG_RBX, REG_RSP, REG_RBP,
                                           REG_RSI, REG_RDI, REG_R8,  REG_R9,  REG_R10, REG_R11,
                                           REG_R12, REG_R13, REG_R14, REG_R15};
    greg_t *registers = interrupted->uc_mcontext.gregs;
    if (!code_cache_contains((uintptr_t)registers[REG_RIP]))
        return false;
    Decoded access = decode((const uint8_t *)registers[REG_RIP]);
    switch (access.opcode) {
    case X_LOAD:
    case (uint16_t)X_MOVZX_8:
    case X_MOVZX_16:
    case (uint16_t)X_MOVSX_8:
    case X_MOVSX_16:
        registers[saved_as[access.reg]] = 0;
        break;
    case X_SSE_LOAD:
        interrupted->uc_mcontext.fpregs->_xmm[access.reg] = (struct _libc_xmmreg){0};
        break;
    case X_STORE_CONSTANT_8:
        access.end++;
        break;
    case X_STORE_CONSTANT:
        access.end += access.is_16_bit ? 2 : 4;
        break;
    case (uint16_t)X_STORE_8:
    case X_STORE:
    case X_SSE_STORE:
    case (uint16_t)X_CMPXCHG: /* rax still holds what was expected. */
        break;
    default:
        return false;
    }
    registers[REG_RIP] = (greg_t)access.end;
    return true;
}
