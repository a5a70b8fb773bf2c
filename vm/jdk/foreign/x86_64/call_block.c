/* Call blocks under the System V convention. */
#include "jdk/foreign/call_block.h"

#include <string.h>

#include "runtime/types.h"

/* The constants of X86_64Architecture.StorageType. */
enum { STORAGE_INTEGER, STORAGE_VECTOR, STORAGE_X87, STORAGE_STACK, STORAGE_PLACEHOLDER };

enum { VECTOR_BYTES = 16 };

uint16_t call_block_place(int type, int32_t index)
{
    /* By the registers' numbers in an instruction. */
    static const uint16_t integers[] = {PLACE_RAX, PLACE_RCX, PLACE_RDX, NO_PLACE, NO_PLACE,
                                        NO_PLACE,  PLACE_RSI, PLACE_RDI, PLACE_R8, PLACE_R9};
    /* In the order of StubLocations. */
    static const uint16_t placeholders[] = {PLACE_TARGET, PLACE_RETURN_BUFFER, PLACE_CALL_STATE};
    size_t at = (size_t)index;
    if (type == STORAGE_INTEGER && at < COUNT_OF(integers))
        return integers[at];
    if (type == STORAGE_VECTOR && at < PLACE_TARGET - PLACE_XMM0)
        return (uint16_t)(PLACE_XMM0 + at);
    if (type == STORAGE_STACK && at % sizeof(uint64_t) == 0 && at / sizeof(uint64_t) < MAX_MOVES)
        return (uint16_t)(PLACE_STACK + at / sizeof(uint64_t));
    if (type == STORAGE_PLACEHOLDER && at < COUNT_OF(placeholders))
        return placeholders[at];
    return NO_PLACE;
}

size_t call_block_result_bytes(uint16_t place)
{
    return place < PLACE_XMM0 ? sizeof(uint64_t) : VECTOR_BYTES;
}

/* The value for rax comes last, and the compiler has its own. */
unsigned call_block_direct_count(const uint16_t *places, unsigned count)
{
    if (!count || places[0] != PLACE_TARGET)
        return 0;
    count -= places[count - 1] == PLACE_RAX;
    for (unsigned i = 1, word = PLACE_RDI, real = PLACE_XMM0; i < count; i++) {
        if (places[i] == word && word < PLACE_RAX)
            word++;
        else if (places[i] == real && real < PLACE_TARGET)
            real++;
        else if (places[i] != NO_PLACE)
            return 0;
    }
    return count;
}

void call_block_write_stub(UpcallStub *stub)
{
    _Static_assert(offsetof(UpcallStub, context) == 7 + 9 && offsetof(UpcallStub, entry) == 13 + 11,
                   "see below");
    static const uint8_t code[sizeof stub->code] = {
        0x4c, 0x8b, 0x15, 9, 0, 0, 0, /* mov r10, [rip + 9] */
        0xff, 0x25, 11,   0, 0, 0,    /* jmp [rip + 11] */
        0xcc, 0xcc, 0xcc,
    };
    memcpy(stub->code, code, sizeof code);
}

_Static_assert(PLACE_RAX == 6 && PLACE_TARGET == 15 && PLACE_MXCSR == 18 && PLACE_STACK == 20,
               "see below");

/* C code may have changed how the processor rounds, so an upcall sets Java's mode for its time. */
/* clang-format off */
__asm__(
    ".pushsection .text\n"
    ".intel_syntax noprefix\n"
    ".macro to_block op, base, reg, place\n   \\op [\\base + 8 * \\place], \\reg\n .endm\n"
    ".macro from_block op, base, reg, place\n \\op \\reg, [\\base + 8 * \\place]\n .endm\n"
    ".macro each_argument action, base\n"
    "    \\action mov, \\base, rdi, 0\n \\action mov, \\base, rsi, 1\n"
    "    \\action mov, \\base, rdx, 2\n \\action mov, \\base, rcx, 3\n"
    "    \\action mov, \\base, r8, 4\n  \\action mov, \\base, r9, 5\n"
    "    \\action mov, \\base, rax, 6\n"
    "    .irp n, 0, 1, 2, 3, 4, 5, 6, 7\n"
    "        \\action movsd, \\base, xmm\\n, (7+\\n)\n"
    "    .endr\n"
    ".endm\n"
    ".macro each_result action, base\n"
    "    \\action mov, \\base, rax, 6\n    \\action mov, \\base, rdx, 2\n"
    "    \\action movsd, \\base, xmm0, 7\n \\action movsd, \\base, xmm1, 8\n"
    ".endm\n"
    ".macro begin_function name\n"
    "    .p2align 4\n"
    "    .globl \\name\n"
    "    .hidden \\name\n"
    "    .type \\name, @function\n"
    "\\name:\n"
    "    .cfi_startproc\n"
    ".endm\n"

    "begin_function call_block_invoke\n"
    "    push rbp\n"
    "    .cfi_adjust_cfa_offset 8\n"
    "    .cfi_offset rbp, -16\n"
    "    mov rbp, rsp\n"
    "    .cfi_def_cfa_register rbp\n"
    "    push rbx\n"
    "    .cfi_offset rbx, -24\n"
    "    mov rbx, rdi\n"
    "    test sil, 1\n"
    "    jnz .Lpush_argument\n"
    "    push rax\n" /* Aligns the stack. */
    "    test rsi, rsi\n"
    "    jz .Lpushed\n"
    ".Lpush_argument:\n"
    "    push qword ptr [rbx + 8 * rsi + 8 * 19]\n"
    "    dec rsi\n"
    "    jnz .Lpush_argument\n"
    ".Lpushed:\n"
    "    each_argument from_block, rbx\n"
    "    call qword ptr [rbx + 8 * 15]\n"
    "    each_result to_block, rbx\n"
    "    mov rbx, [rbp - 8]\n"
    "    leave\n"
    "    .cfi_def_cfa rsp, 8\n"
    "    ret\n"
    "    .cfi_endproc\n"
    "    .size call_block_invoke, . - call_block_invoke\n"

    "begin_function call_block_receive\n"
    "    sub rsp, 8 * 19\n"
    "    .cfi_adjust_cfa_offset 8 * 19\n"
    "    each_argument to_block, rsp\n"
    "    stmxcsr [rsp + 8 * 18]\n"
    "    mov eax, [rsp + 8 * 18]\n"
    "    and eax, ~0x3f\n" /* Those bits only record what has happened. */
    "    xor eax, 0x1f80\n"
    "    mov [rsp + 8 * 18 + 4], eax\n"
    "    jz .Lrounds_as_java\n"
    "    ldmxcsr [rip + .Ljava_mxcsr]\n"
    ".Lrounds_as_java:\n"
    "    mov rdi, r10\n"
    "    mov rsi, rsp\n"
    "    call upcall_receive\n"
    "    cmp dword ptr [rsp + 8 * 18 + 4], 0\n"
    "    je .Lrounds_as_before\n"
    "    ldmxcsr [rsp + 8 * 18]\n"
    ".Lrounds_as_before:\n"
    "    each_result from_block, rsp\n"
    "    add rsp, 8 * 19\n"
    "    .cfi_adjust_cfa_offset -8 * 19\n"
    "    ret\n"
    "    .cfi_endproc\n"
    "    .size call_block_receive, . - call_block_receive\n"
    ".att_syntax\n"
    ".section .rodata\n"
    ".p2align 2\n"
    ".Ljava_mxcsr: .long 0x1f80\n"
    ".popsection\n");
/* clang-format on */
