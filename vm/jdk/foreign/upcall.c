/* Calls from C to Java. They enter the VM as JNI's functions do. */
#include <string.h>

#include "jdk/foreign/moves.h"
#include "jdk/foreign/upcall_stubs.h"
#include "jdk/invoke/member_name.h"
#include "jdk/jni/env.h"
#include "runtime/known.h"

/* A CallMoves follows it. */
typedef struct {
    jobject target; /* A MethodHandle that takes and returns only primitives. */
} Upcall;

static void discard(Thread *t, Upcall *call)
{
    jni_delete_global(t, call->target);
    ledger_free(t->isolate->resources.ledger, call);
}

static const UpcallStub *make_stub(Thread *t, Handle target, UNUSED Handle convention,
                                   Handle storages)
{
    Handle arguments = handle_new(t, JDK_GET_REF(t, handle_get(storages), "argRegs"));
    Handle results = handle_new(t, JDK_GET_REF(t, handle_get(storages), "retRegs"));
    Upcall *call = moves_new(t, "an upcall stub", sizeof *call, arguments, results);
    if (!call)
        return NULL;
    call->target = jni_thread(t) ? jni_global(t, handle_get(target)) : NULL;
    const UpcallStub *stub =
        call->target ? upcall_stub_new(t->isolate->resources.ledger, call) : NULL;
    if (!stub) {
        discard(t, call);
        exception_throw_out_of_memory(t, "no room for an upcall stub");
    }
    return stub;
}

static bool free_stub(Thread *t, const UpcallStub *stub)
{
    Upcall *call = upcall_stub_free(t->isolate->resources.ledger, stub);
    if (call)
        discard(t, call);
    return call != NULL;
}

static const Method *entry_of(const Thread *t, const Object *handle)
{
    const Object *form = object_get_ref(t, handle, known.method_handle_form);
    return member_name_method(object_get_ref(t, form, known.lambda_form_entry));
}

/* The class library ends the program if the target throws. It cannot if the stack has overflowed
 * on the way, and C has no way to take the exception. */
static bool run_target(JniThread *env, const Upcall *call, const uint64_t *block, Value *result)
{
    JNI_ENTRY(t, &env->functions);
    const CallMoves *moves = (const CallMoves *)(call + 1);
    Value arguments[1 + moves->count];
    arguments[0].l = jni_object(t, call->target);
    for (unsigned i = 0; i < moves->count; i++)
        arguments[1 + i].j = (int64_t)block[moves->places[i]];
    *result = call_method(t, entry_of(t, arguments[0].l), arguments);
    return !exception_pending(t);
}

/* The target may close the stub's arena, so the moves of its result are copied first. */
void upcall_receive(const void *context, uint64_t *block)
{
    JniThread *env = jni_adopt_caller();
    if (!env) {
        memset(block, 0, PLACE_TARGET * sizeof *block);
        return;
    }
    if (env->critical_depth || !env->thread->library.is_in_native_code)
        jni_fail("wrong thread state for upcall: it comes from a critical function, or a signal");
    const Upcall *call = context;
    const ResultMoves moves = ((const CallMoves *)(call + 1))->result;
    _Alignas(max_align_t) char buffer[MAX_RESULT_BYTES] = {0};
    block[PLACE_RETURN_BUFFER] = (uintptr_t)buffer;
    Value result;
    if (!run_target(env, call, block, &result))
        jni_fail("an upcall has thrown an exception that nothing can catch");
    if (moves.count == 1)
        block[moves.places[0]] = (uint64_t)result.j;
    for (unsigned i = 0; moves.count > 1 && i < moves.count; i++)
        memcpy(&block[moves.places[i]], buffer + moves.offsets[i], sizeof *block);
}

static const Native linker_natives[] = {
    NATIVE_NOTHING("registerNatives()V"),
    NATIVE("makeUpcallStub(LLLZJ)J", make_stub),
};

static const Native stub_natives[] = {
    NATIVE_NOTHING("registerNatives()V"),
    NATIVE("freeUpcallStub0(J)Z", free_stub),
};

const NativeClass upcall_natives[] = {
    NATIVE_CLASS("jdk/internal/foreign/abi/UpcallLinker", linker_natives),
    NATIVE_CLASS("jdk/internal/foreign/abi/UpcallStubs", stub_natives),
    {0},
};
