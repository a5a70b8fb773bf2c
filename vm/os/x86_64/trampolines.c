#include "os/trampolines.h"

#include <dlfcn.h>
#include <stddef.h>

#define QUOTE(text) #text
#define TEXT_OF(macro) QUOTE(macro)

static const char *(*_Atomic dlopen_redirect)(const char *path);
static void (*_Atomic numbered_handler)(unsigned number);

/* Returned in rax and rdx. */
typedef struct {
    void *next_dlopen;
    const char *path;
} Opening;

/* A sanitizer may call dlopen before it is ready to check anything. */
__attribute__((used, no_sanitize("address", "thread"))) static Opening
plan_opening(const char *path)
{
    const char *(*redirect)(const char *) = dlopen_redirect;
    return (Opening){dlsym(RTLD_NEXT, "dlopen"), redirect ? redirect(path) : path};
}

/* The program's own symbols come before libc's. This one ends in a jump, since libc's dlopen tells
 * its caller by the return address. */
__asm__(".pushsection .text\n"
        ".globl dlopen\n"
        ".type dlopen, @function\n"
        "dlopen:\n"
        "    .cfi_startproc\n"
        "    push %rsi\n"
        "    .cfi_adjust_cfa_offset 8\n"
        "    call plan_opening\n"
        "    pop %rsi\n"
        "    .cfi_adjust_cfa_offset -8\n"
        "    mov %rdx, %rdi\n"
        "    jmp *%rax\n"
        "    .cfi_endproc\n"
        ".size dlopen, . - dlopen\n"
        ".popsection\n");

void trampoline_redirect_dlopen(const char *(*redirect)(const char *path))
{
    dlopen_redirect = redirect;
}

__attribute__((used)) static void enter_numbered(unsigned number)
{
    numbered_handler(number);
}

#define ENTRY_BYTES 16

extern const char trampoline_entries[];

/* clang-format off */
__asm__(".pushsection .text\n"
        ".balign " TEXT_OF(ENTRY_BYTES) "\n"
        "trampoline_entries:\n"
        ".set number, 0\n"
        ".rept " TEXT_OF(TRAMPOLINE_COUNT) "\n"
        "    mov $number, %edi\n"
        "    jmp enter_numbered\n"
        "    .balign " TEXT_OF(ENTRY_BYTES) "\n"
        "    .set number, number + 1\n"
        ".endr\n"
        ".popsection\n");
/* clang-format on */

TrampolineFunction *trampoline_numbered(unsigned number, void (*handler)(unsigned number))
{
    numbered_handler = handler;
    return (TrampolineFunction *)(trampoline_entries + (size_t)number * ENTRY_BYTES);
}
