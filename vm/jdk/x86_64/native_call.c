#include "jdk/x86_64/native_call.h"

#include "classfile/descriptor.h"

bool native_call_plan(NativeCall *call, const char *descriptor, bool has_receiver)
{
    unsigned slot = has_receiver;
    unsigned words = has_receiver;
    unsigned reals = 0;
    call->references = has_receiver;
    for (const char *p = descriptor + 1; *p != ')'; p = descriptor_next(p)) {
        char kind = descriptor_kind(p);
        bool is_real = kind == 'F' || kind == 'D';
        if (is_real ? reals == CALL_MAX_REALS : words == CALL_MAX_WORDS)
            return false;
        if (kind == 'L')
            call->references |= 1U << words;
        if (is_real)
            call->real_slots[reals++] = slot;
        else
            call->word_slots[words++] = slot;
        slot += kind_slots(kind);
    }
    call->word_count = (uint8_t)words;
    call->has_reals = reals;
    call->result = descriptor_kind(descriptor_return(descriptor));
    return true;
}

/* A structure this large is passed on the stack, exactly as its members would be one by one. */
typedef struct {
    int64_t words[CALL_MAX_WORDS - CALL_REGISTER_WORDS];
} StackWords;

CallResult native_call_with_stack(Thread *t, const NativeCall *call, const Slot *args)
{
    typedef CallResult Function(Thread *, int64_t, int64_t, int64_t, int64_t, int64_t, StackWords,
                                double, double);
    int64_t words[CALL_REGISTER_WORDS];
    StackWords rest;
    for (unsigned i = 0; i < CALL_REGISTER_WORDS; i++)
        words[i] = native_call_word(t, call, args, i);
    for (unsigned i = CALL_REGISTER_WORDS; i < CALL_MAX_WORDS; i++)
        rest.words[i - CALL_REGISTER_WORDS] = native_call_word(t, call, args, i);
    return ((Function *)routine_function(call->routine))(
        t, words[0], words[1], words[2], words[3], words[4], rest, native_call_real(call, args, 0),
        native_call_real(call, args, 1));
}
