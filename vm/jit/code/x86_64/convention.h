/* convention.h: how compiled code uses the registers and the stack of x86-64. machine_frame.h says
 * what each name here means.
 *
 * r15 holds the Thread and r14 the heap base. rax, r11 and xmm15 are scratch, and a call keeps none
 * of the rest. The upper half of a register that holds an int or a Ref is zero. A call passes the
 * callee's MethodData in rax, and its arguments, floats as their bits, in six registers and then
 * in the lowest words of the caller's frame. The result comes in rax. */
#ifndef VM_JIT_CODE_X86_64_CONVENTION_H
#define VM_JIT_CODE_X86_64_CONVENTION_H

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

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
    CALLEE_REGISTER = RAX,
} Register;

enum {
    REGISTER_ARGUMENTS = 6,
    MAX_ARGUMENTS = REGISTER_ARGUMENTS + 16,
    CODE_ALIGNMENT = 16,
};

/* stub_call_c takes the function in r10, and its arguments where C has them. r11 has the result's
 * kind, with C_RESULT_IS_REAL if that comes in xmm0. */
enum { C_REAL_ARGUMENTS = 8, C_RESULT_IS_REAL = 1 << 8 };

enum {
    MARKER_OPCODE = 0xa9, /* test eax, imm32. The constant is a SiteMarker. */
    RETURN_OPCODE = 0xc3,
};

/* The first five are also where a C function has its arguments after the first. */
static inline Register argument_register(unsigned index)
{
    static const uint8_t registers[REGISTER_ARGUMENTS] = {RSI, RDX, RCX, R8, R9, RDI};
    return registers[index];
}

static inline Register scratch_register(unsigned index)
{
    return index ? RAX : R11;
}

typedef const uint8_t *FramePc;

typedef struct {
    uint64_t registers[REGISTER_COUNT];
    FramePc pc;
    uint64_t words[];
} Exit;

typedef struct {
    uint16_t site;
    uint16_t distance;
} SiteMarker;

static inline bool is_site_marker(const uint8_t *pc)
{
    return *pc == MARKER_OPCODE;
}

static inline SiteMarker frame_marker(const FramePc *frame)
{
    SiteMarker marker;
    memcpy(&marker, *frame + 1, sizeof marker);
    return marker;
}

static inline uint64_t *frame_word(const FramePc *frame, size_t index)
{
    return (uint64_t *)frame + 1 + index;
}

static inline uint64_t *frame_register(const FramePc *frame, unsigned index)
{
    return (uint64_t *)frame - REGISTER_COUNT + index;
}

static inline FramePc *frame_above(const FramePc *frame, size_t words)
{
    return (FramePc *)frame + 1 + words;
}

static inline FramePc *frame_at_stack_pointer(uintptr_t stack_pointer)
{
    return (FramePc *)stack_pointer - 1;
}

/* The first instruction makes room for the words, and the one before a return gives it back. */
static inline bool frame_is_open(const uint8_t *entry, const uint8_t *pc)
{
    return pc != entry && *pc != RETURN_OPCODE;
}

#endif
