/* continuations.h: jdk.internal.vm.Continuation, on top of interp/continuation.h. */
#ifndef VM_JDK_VIRTUAL_CONTINUATIONS_H
#define VM_JDK_VIRTUAL_CONTINUATIONS_H

#include "interp/continuation.h"

/* As continuation_prepare, and also gives the continuation its chunk. */
bool continuations_prepare(Thread *t, bool keeps_innermost, Departure *departure);

/* The innermost continuation of that scope, or NULL. Never collects. */
const Mount *continuations_find(const Thread *t, const Object *scope);

/* NULL unless the continuation has yielded, and has not ended since. Never collects. */
Object *continuations_chunk(const Thread *t, const Object *continuation);

/* Whether this is the native method that mounts a continuation. It counts as hidden, and neither a
 * StackWalker nor a dump shows it even among hidden frames. */
bool continuations_is_entry_name(const Class *holder, const char *name);

static inline bool continuations_is_entry(const Method *method)
{
    return (method->flags & ACC_NATIVE) &&
           continuations_is_entry_name(method->holder, method_name(method));
}

#endif
