/* Calls from Java to C. What the class library takes for the address of a stub is a Downcall. */
#include <errno.h>
#include <string.h>

#include "jdk/foreign/moves.h"
#include "jdk/jni/env.h"
#include "runtime/library.h"
#include "runtime/resources/ledger.h"

/* A CallMoves follows it. */
typedef struct {
    bool is_critical; /* No collection may begin meanwhile, so it can be given arrays. */
    bool captures_errno;
} Downcall;

static int64_t make_stub(Thread *t, UNUSED Handle type, UNUSED Handle convention, Handle arguments,
                         Handle results, UNUSED bool needs_return_buffer, int32_t captured_states,
                         bool needs_transition)
{
    _Static_assert(sizeof(Downcall) % _Alignof(CallMoves) == 0, "see Downcall");
    Downcall *call = moves_new(t, "calling a native function", sizeof *call, arguments, results);
    if (call)
        *call = (Downcall){!needs_transition, captured_states != 0};
    return (int64_t)call;
}

static bool free_stub(Thread *t, void *call)
{
    return ledger_free(t->isolate->resources.ledger, call);
}

static inline void place_arguments(const Thread *t, const CallMoves *moves,
                                   const uint64_t *arguments, uint64_t *block)
{
    for (unsigned i = 0; i < moves->count; i++) {
        if (LIKELY(moves->places[i] != NO_PLACE))
            block[moves->places[i]] = arguments[i];
        else
            block[moves->places[i - 1]] =
                (uintptr_t)ref_decode(t, (Ref)arguments[i - 1]) + arguments[i];
    }
}

/* Nothing keeps the entry point alive while the function runs, so what is needed afterwards is
 * copied first. */
uint64_t library_call_foreign(Thread *t, Ref entry_point, const uint64_t *arguments)
{
    Object *object = ref_decode(t, entry_point);
    const Downcall *call = JDK_FIELD(object, const Downcall *, "downcallStubAddress");
    const CallMoves *moves = (const CallMoves *)(call + 1);
    const ResultMoves result = moves->result;
    const size_t stack_words = moves->stack_words;
    const Downcall options = *call;
    uint64_t block[PLACE_COUNT];
    place_arguments(t, moves, arguments, block);

    JniThread *env = jni_begin_bare(t, options.is_critical);
    if (UNLIKELY(!env))
        return 0;
    call_block_invoke(block, stack_words);
    if (options.captures_errno)
        memcpy((void *)block[PLACE_CALL_STATE], &errno, sizeof errno);
    for (unsigned i = 0; result.count > 1 && i < result.count; i++)
        memcpy((char *)block[PLACE_RETURN_BUFFER] + result.offsets[i], &block[result.places[i]],
               sizeof *block);
    jni_end_bare(env);
    return result.count ? block[result.places[0]] : 0;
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
