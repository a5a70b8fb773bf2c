/* convention.h: the registers and stack frames of compiled code.
 *
 * r15 holds the Thread and r14 the heap base. rax, r11 and xmm15 are scratch, and a call keeps none
 * of the rest. The upper half of a register that holds an int or a Ref is zero. A call passes the
 * callee's MethodData in rax, and its arguments, floats as their bits, in six registers and then
 * in the lowest words of the caller's frame. The result comes in rax.
 *
 * Each call that may look at the stack is followed by a marker, an instruction with no effect that
 * gives the site's index and the way to the code's start. Just before that is its Compiled. */
#ifndef VM_JIT_CODE_X86_64_CONVENTION_H
#define VM_JIT_CODE_X86_64_CONVENTION_H

#include <assert.h>
#include <string.h>

#include "jit/code/compiled_method.h"

typedef enum {
    RAX,
    RCX,
    RDX,
    RBX,
    RSP,
    RBP,
    RSI,
    RDI,
    R8,
    R9,
    R10,
    R11,
    R12,
    R13,
    R14,
    R15,
    XMM0,
    XMM15 = XMM0 + 15,
    REGISTER_COUNT,
    NO_REGISTER = -1,
    THREAD = R15,
    HEAP = R14,
} Register;

enum {
    REGISTER_ARGUMENTS = 6,
    MAX_ARGUMENTS = REGISTER_ARGUMENTS + 16, /* Of a method that is compiled. */
    CODE_ALIGNMENT = 16,
    CODE_HEADER_BYTES = 16,
    MARKER_OPCODE = 0xa9, /* test eax, imm32 */
};

/* The first five are also where a C function has its arguments after the first. */
static inline Register argument_register(unsigned index)
{
    static const uint8_t registers[REGISTER_ARGUMENTS] = {RSI, RDX, RCX, R8, R9, RDI};
    return registers[index];
}

/* A frame is named by the word below it, which holds the address at which it will go on. */
typedef const uint8_t *FramePc;

typedef struct {
    uint64_t registers[REGISTER_COUNT];
    FramePc pc;
    uint64_t words[];
} Exit;

static inline uint64_t exit_argument(const Exit *exit, unsigned index)
{
    return index < REGISTER_ARGUMENTS ? exit->registers[argument_register(index)]
                                      : exit->words[index - REGISTER_ARGUMENTS];
}

static inline uint64_t exit_scratch(const Exit *exit, unsigned index)
{
    return exit->registers[index ? RAX : R11];
}

typedef struct {
    uint16_t site;
    uint16_t distance; /* From the entry, in units of CODE_ALIGNMENT. */
} SiteMarker;

static inline SiteMarker frame_marker(const FramePc *frame)
{
    SiteMarker marker;
    memcpy(&marker, *frame + 1, sizeof marker);
    return marker;
}

static inline Compiled *frame_code(const FramePc *frame)
{
    uintptr_t entry =
        ((uintptr_t)*frame / CODE_ALIGNMENT - frame_marker(frame).distance) * CODE_ALIGNMENT;
    Compiled *code = *(Compiled *const *)(entry - CODE_HEADER_BYTES);
    assert((uintptr_t)code->entry == entry);
    return code;
}

static inline CodeSite *frame_site(const FramePc *frame)
{
    return &frame_code(frame)->sites[frame_marker(frame).site];
}

static inline FramePc *frame_caller(const FramePc *frame)
{
    return (FramePc *)frame + 1 + frame_code(frame)->frame_words;
}

static inline uint64_t *frame_word(const FramePc *frame, size_t index)
{
    return (uint64_t *)frame + 1 + index;
}

/* Only a site that is left through a stub that saves them has values in registers. */
static inline uint64_t *frame_register(const FramePc *frame, unsigned index)
{
    return (uint64_t *)frame - REGISTER_COUNT + index;
}

#endif
