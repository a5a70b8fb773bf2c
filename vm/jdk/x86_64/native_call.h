/* native_call.h: calls a C function whose type is known only from a method descriptor.
 *
 * The System V convention deals integer and floating-point arguments out to separate registers,
 * ignores the upper half of a register that holds 32 bits, and lets a function ignore arguments
 * that it does not declare. So two C types cover every native, and a call only has to know from
 * which slot to load each register. */
#ifndef VM_JDK_X86_64_NATIVE_CALL_H
#define VM_JDK_X86_64_NATIVE_CALL_H

#include <string.h>

#include "os/executable.h"
#include "runtime/handle.h"
#include "runtime/object.h"

enum { CALL_REGISTER_WORDS = 5, CALL_MAX_WORDS = 15, CALL_MAX_REALS = 2 };

struct NativeCall {
    Routine routine;
    uint8_t word_slots[CALL_MAX_WORDS]; /* For each integer or reference after the Thread. */
    uint8_t real_slots[CALL_MAX_REALS];
    uint8_t word_count;
    bool has_reals;
    uint16_t references; /* A bit for each word that is passed as a Handle. */
    char result;
    bool suits_template; /* Whether a template may call it; see jdk/template_natives.h. */
};

/* False if the method has more parameters than a NativeCall can pass. */
bool native_call_plan(NativeCall *call, const char *descriptor, bool has_receiver);

/* Returned in rax and xmm0, one of which the function has set. */
typedef struct {
    int64_t word;
    double real;
} CallResult;

CallResult native_call_with_stack(Thread *t, const NativeCall *call, const Slot *args);

/* The second slot may be beyond the arguments. They are read apart, since one load that spans two
 * recent stores must wait for both to reach the cache. */
static inline uint64_t native_call_slots(const volatile Slot *slots)
{
    return slots[0] | (uint64_t)slots[1] << 32;
}

static inline int64_t native_call_word(Thread *t, const NativeCall *call, const Slot *args,
                                       unsigned index)
{
    int64_t word = (int64_t)native_call_slots(args + call->word_slots[index]);
    if (call->references & 1U << index)
        return (int64_t)handle_new(t, ref_decode(t, (Ref)word)).slot;
    return word;
}

static inline double native_call_real(const NativeCall *call, const Slot *args, unsigned index)
{
    double real = 0;
    memcpy(&real, &(uint64_t){native_call_slots(args + call->real_slots[index])}, sizeof real);
    return real;
}

static inline Value native_call_result(char kind, CallResult result)
{
    switch (kind) {
    case 'Z':
        return (Value){.j = (uint8_t)result.word != 0};
    case 'B':
        return (Value){.j = (int8_t)result.word};
    case 'C':
        return (Value){.j = (uint16_t)result.word};
    case 'S':
        return (Value){.j = (int16_t)result.word};
    case 'D':
    case 'F':
        return (Value){.d = result.real};
    default:
        return (Value){.j = result.word};
    }
}

/* Makes handles in the caller's scope. */
static inline Value native_call(Thread *t, const NativeCall *call, const Slot *args)
{
    typedef CallResult Function(Thread *, int64_t, int64_t, int64_t, int64_t, int64_t, double,
                                double);
    if (UNLIKELY(call->word_count > CALL_REGISTER_WORDS))
        return native_call_result(call->result, native_call_with_stack(t, call, args));
    int64_t words[CALL_REGISTER_WORDS] = {0};
#pragma GCC unroll CALL_REGISTER_WORDS
    for (unsigned i = 0; i < CALL_REGISTER_WORDS; i++) {
        if (i == call->word_count)
            break;
        words[i] = native_call_word(t, call, args, i);
    }
    double first = call->has_reals ? native_call_real(call, args, 0) : 0;
    double second = call->has_reals ? native_call_real(call, args, 1) : 0;
    Function *function = (Function *)routine_function(call->routine);
    return native_call_result(
        call->result, function(t, words[0], words[1], words[2], words[3], words[4], first, second));
}

#endif
