/* The ways into and out of compiled code; see convention.h and helpers.h. */
#include <stddef.h>

#include "jit/code/helpers.h"

_Static_assert(offsetof(Thread, heap_base) == 0 && offsetof(MethodData, entry) == 0, "see below");
_Static_assert(offsetof(Exit, pc) == 256 && MAX_ARGUMENTS == 22, "see below");

#define AS_STUB(name, saves) "exit_stub " #name ", " #saves "\n"

/* An Exit lies 8 bytes above the stack pointer, which is then aligned for C. */
/* clang-format off */
__asm__(
    ".pushsection .text\n"
    ".intel_syntax noprefix\n"
    ".macro save reg, number\n     mov [rsp + 8 + 8 * \\number], \\reg\n .endm\n"
    ".macro restore reg, number\n  mov \\reg, [rsp + 8 + 8 * \\number]\n .endm\n"
    ".macro save_xmm n\n           movsd qword ptr [rsp + 136 + 8 * \\n], xmm\\n\n .endm\n"
    ".macro restore_xmm n\n        movsd xmm\\n, qword ptr [rsp + 136 + 8 * \\n]\n .endm\n"
    ".macro each_NONE action\n .endm\n"
    ".macro each_ARGUMENTS action\n"
    "    \\action rcx, 1\n \\action rdx, 2\n \\action rsi, 6\n"
    "    \\action rdi, 7\n \\action r8, 8\n \\action r9, 9\n"
    ".endm\n"
    ".macro each_ALL action\n"
    "    each_ARGUMENTS \\action\n"
    "    \\action rbx, 3\n \\action rbp, 5\n \\action r10, 10\n \\action r12, 12\n \\action r13, 13\n"
    "    .irp n, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14\n"
    "        \\action\\()_xmm \\n\n"
    "    .endr\n"
    ".endm\n"

    ".macro exit_stub name, saves\n"
    "    .p2align 4\n"
    "    .globl stub_\\name\n"
    "    .hidden stub_\\name\n"
    "stub_\\name:\n"
    "    .cfi_startproc\n"
    "    sub rsp, 264\n"
    "    .cfi_adjust_cfa_offset 264\n"
    "    save rax, 0\n"
    "    save r11, 11\n"
    "    each_\\saves save\n"
    "    mov rdi, r15\n"
    "    lea rsi, [rsp + 8]\n"
    "    call helper_\\name\n"
    "    test rdx, rdx\n"
    "    jnz stub_leave\n"
    "    each_\\saves restore\n"
    "    add rsp, 264\n"
    "    .cfi_adjust_cfa_offset -264\n"
    "    ret\n"
    "    .cfi_endproc\n"
    ".endm\n"
    HELPERS(AS_STUB)

    "stub_leave:\n"
    "    cmp rdx, 2\n"
    "    jne stub_unwind\n"
    "    each_ARGUMENTS restore\n"
    "    add rsp, 264\n"
    "    jmp qword ptr [rax]\n"
    "stub_unwind:\n"
    "    btr rdx, 0\n"
    "    mov rsp, rdx\n"
    "    jc stub_catch\n"
    "    ret\n"

    "    .p2align 4\n"
    "    .globl stub_enter, stub_entered\n"
    "    .hidden stub_enter, stub_entered\n"
    "stub_enter:\n"
    "    push rbx\n push rbp\n push r12\n push r13\n push r14\n push r15\n"
    "    sub rsp, 136\n"
    "    mov r15, rdi\n"
    "    mov r14, [rdi]\n"
    "    mov rax, rsi\n"
    "    mov r11, rdx\n"
    "    jmp stub_copied\n"
    "stub_copy:\n"
    "    dec rcx\n"
    "    mov rdx, [r11 + 8 * rcx]\n"
    "    mov [rsp + 8 * rcx - 48], rdx\n"
    "stub_copied:\n"
    "    cmp rcx, 6\n"
    "    ja stub_copy\n"
    "    mov rsi, [r11]\n mov rdx, [r11 + 8]\n mov rcx, [r11 + 16]\n"
    "    mov r8, [r11 + 24]\n mov r9, [r11 + 32]\n mov rdi, [r11 + 40]\n"
    "    call rax\n"
    "stub_entered:\n"
    "    add rsp, 136\n"
    "    pop r15\n pop r14\n pop r13\n pop r12\n pop rbp\n pop rbx\n"
    "    ret\n"
    "    .globl stub_thaw\n"
    "    .hidden stub_thaw\n"
    "stub_thaw:\n"
    "    sub rsp, rsi\n"
    "    jmp stub_resume\n"

    ".att_syntax\n"
    ".popsection\n");
/* clang-format on */

#define AS_DECLARATION(name, saves) void stub_##name(void);
HELPERS(AS_DECLARATION)

#define AS_ELEMENT(name, saves) stub_##name,
void (*const helper_stubs[HELPER_COUNT])(void) = {HELPERS(AS_ELEMENT)};
