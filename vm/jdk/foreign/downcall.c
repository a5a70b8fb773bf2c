/* Calls from Java to C. What the class library takes for the address of a stub is a Downcall. */
#include <errno.h>
#include <string.h>

#include "jdk/foreign/moves.h"
#include "jdk/jni/crossing.h"
#include "runtime/frames.h"
#include "runtime/intrinsic.h"
#include "runtime/library.h"
#include "runtime/resources/ledger.h"

/* A CallMoves follows it. */
typedef struct {
    uint32_t form;    /* Twice the count of a DirectCall, and 1 more if that is critical; or 0. */
    bool is_critical; /* No collection may begin meanwhile, so it can be given arrays. */
    bool captures_errno;
} Downcall;

/* Of NativeEntryPoint.downcallStubAddress. The process has one isolate with native code at a time,
 * so this is right even if an agent has altered the class. */
static _Atomic uint32_t stub_offset;

static const CallMoves *moves_of(const Downcall *call)
{
    return (const CallMoves *)(call + 1);
}

static int64_t make_stub(Thread *t, UNUSED Handle type, UNUSED Handle convention, Handle arguments,
                         Handle results, UNUSED bool needs_return_buffer, int32_t captured_states,
                         bool needs_transition)
{
    Downcall *call = moves_new(t, "calling a native function", sizeof *call, arguments, results);
    if (!call)
        return 0;
    FrameIterator caller = frames_of(t);
    frames_next(&caller);
    stub_offset = class_declared_field(caller.method->holder, "downcallStubAddress", NULL)->offset;
    call->is_critical = !needs_transition;
    call->captures_errno = captured_states != 0;
    unsigned count = call_block_direct_count(moves_of(call)->places, moves_of(call)->count);
    call->form = count ? 2 * count + call->is_critical : 0;
    return (int64_t)call;
}

static bool free_stub(Thread *t, void *call)
{
    return ledger_free(t->isolate->resources.ledger, call);
}

static const Downcall *call_of(const Object *entry_point)
{
    return FIELD(entry_point, const Downcall *const, stub_offset);
}

DirectCall library_direct_call(const Object *entry_point)
{
    const Downcall *call = call_of(entry_point);
    return (DirectCall){call->form, stub_offset, call->form / 2, call->is_critical};
}

uint64_t library_call_foreign(Thread *t, Ref entry_point, const uint64_t *arguments)
{
    const Downcall *call = call_of(ref_decode(t, entry_point));
    const CallMoves *moves = moves_of(call);
    const ResultMoves *result = &moves->result;
    uint64_t block[PLACE_COUNT];
    for (unsigned i = 0; i < moves->count; i++) {
        if (moves->places[i] != NO_PLACE)
            block[moves->places[i]] = arguments[i];
        else
            block[moves->places[i - 1]] =
                (uintptr_t)ref_decode(t, (Ref)arguments[i - 1]) + arguments[i];
    }
    JniThread *env = jni_begin_bare(t, call->is_critical);
    if (UNLIKELY(!env))
        return 0;
    call_block_invoke(block, moves->stack_words);
    if (call->captures_errno)
        memcpy((void *)block[PLACE_CALL_STATE], &errno, sizeof errno);
    for (unsigned i = 0; result->count > 1 && i < result->count; i++)
        memcpy((char *)block[PLACE_RETURN_BUFFER] + result->offsets[i], &block[result->places[i]],
               sizeof *block);
    jni_end_bare(t, env);
    return result->count ? block[result->places[0]] : 0;
}

static bool is_supported(void)
{
    return true;
}

static const Native entry_point_natives[] = {
    NATIVE_NOTHING("registerNatives()V"),
    NATIVE("makeDowncallStub(LLLLZIZ)J", make_stub),
    NATIVE("freeDowncallStub0(J)Z", free_stub),
};

static const Native support_natives[] = {
    NATIVE("isSupported0()Z", is_supported),
};

const NativeClass downcall_natives[] = {
    NATIVE_CLASS("jdk/internal/foreign/abi/NativeEntryPoint", entry_point_natives),
    NATIVE_CLASS("jdk/internal/vm/ForeignLinkerSupport", support_natives),
    {0},
};
