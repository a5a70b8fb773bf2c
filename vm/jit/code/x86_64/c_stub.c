/* The way from compiled code to a C function; see stub_call_c in helpers.h.
 *
 * It takes the steps of jdk/jni/crossing.h that apply while nothing is unusual. */
#include <stddef.h>

#include "jit/code/helpers.h"

#define IN_THREAD(name, member) [name] "i"(offsetof(Thread, member))
#define IN_FRAME(name) [name] "i"(offsetof(Frame, name))

_Static_assert(sizeof(Thread){0}.sampling.activity == 4 &&
                   sizeof(Thread){0}.sampling.waiting_since == 8,
               "see below");

/* Only assembly within a function can be given constants. */
__attribute__((used)) static void define_stub(void)
{
    /* clang-format off */
    __asm__(
        ".pushsection .text.stub_call_c, \"ax\", @progbits\n"
        "    .p2align 4\n"
        "    .globl stub_call_c\n"
        "    .hidden stub_call_c\n"
        "    .type stub_call_c, @function\n"
        "stub_call_c:\n"
        "    mov %%r11d, %%ebx\n"
        "    mov %c[frame](%%r15), %%rbp\n"
        "    mov %%rsp, %c[compiled](%%rbp)\n"
        "    push %%rax\n" /* Aligns the stack. */
        "    incl %c[depth](%%r15)\n"
        "    movb $1, %c[in_native](%%r15)\n"
        "    movq $0, %c[stack_end](%%r15)\n"
        "    movl %[running], %c[activity](%%r15)\n"
        "    movl $1, %c[is_safe](%%r15)\n"
        "    call *%%r10\n"
        "    pop %%rcx\n"
        "    movq %%xmm0, %%rcx\n"
        "    test %[real], %%ebx\n"
        "    cmovnz %%rcx, %%rax\n"
        "    movb $0, %c[in_native](%%r15)\n"
        "    xor %%ecx, %%ecx\n"
        "    xchg %%ecx, %c[is_safe](%%r15)\n"
        "    movzbl %c[is_stale](%%rbp), %%ecx\n"
        "    or %c[attention](%%r15), %%ecx\n"
        "    or %c[waiting](%%r15), %%rcx\n"
        "    jnz 1f\n"
        "    decl %c[depth](%%r15)\n"
        "    ret\n"
        "1:  movzbl %%bl, %%r11d\n"
        "    jmp stub_end_c\n"
        "    .size stub_call_c, . - stub_call_c\n"
        ".popsection\n"
        :
        : IN_THREAD(frame, stack.frame), IN_THREAD(depth, library.native_depth),
          IN_THREAD(in_native, library.is_in_native_code), IN_THREAD(is_safe, carrier.is_safe),
          IN_THREAD(stack_end, carrier.c_stack_end), IN_THREAD(attention, carrier.attention),
          IN_THREAD(activity, sampling.activity), IN_THREAD(waiting, sampling.waiting_since),
          IN_FRAME(compiled), IN_FRAME(is_stale), [real] "i"(C_RESULT_IS_REAL),
          [running] "i"(ACTIVITY_RUNNING));
    /* clang-format on */
}
