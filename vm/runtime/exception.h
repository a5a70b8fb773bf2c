/* exception.h: Java exceptions, as C code raises and sees them.
 *
 * An exception stays pending on the thread while C functions return. Java code must not be
 * called meanwhile. The death of an isolate travels the same way, but is not an object and
 * cannot be caught. So does a continuation that leaves its thread. Whatever makes an exception may
 * collect. Classes are named as in classfile/names.h, and must belong to the bootstrap loader. */
#ifndef VM_RUNTIME_EXCEPTION_H
#define VM_RUNTIME_EXCEPTION_H

#include "classfile/names.h"
#include "runtime/handle.h"

static inline bool exception_pending(const Thread *t)
{
    return t->exception != NULL;
}

/* Death is marked by setting t->exception to the heap's base address, where no object lies. */
static inline bool exception_is_death(const Thread *t)
{
    return t->exception == (Object *)t->heap_base;
}

static inline void exception_raise_death(Thread *t)
{
    t->exception = (Object *)t->heap_base;
}

/* Each of these leaves an already pending exception as it is, so a message may be built from
 * calls that can fail. */
void exception_raise(Thread *t, Object *throwable);
void exception_throw(Thread *t, const char *class_name, const char *format, ...)
    __attribute__((format(printf, 3, 4)));
void exception_throw_plain(Thread *t, const char *class_name); /* With a null message. */
void exception_throw_caused(Thread *t, const char *class_name, Handle cause, const char *message);
void exception_throw_out_of_memory(Thread *t, const char *message);
void exception_throw_stack_overflow(Thread *t);

bool exception_extend_c_stack(Thread *t);

/* For recursion in C: throws StackOverflowError and returns false if little stack is left. */
static inline bool exception_check_c_stack(Thread *t)
{
    return LIKELY((const char *)__builtin_frame_address(0) > t->carrier.c_stack_limit &&
                  t->stack.handle_top + HANDLES_PER_CALL < t->stack.handles_end) ||
           exception_extend_c_stack(t);
}

/* Whether the pending exception is an instance of the named class. Never collects. */
bool exception_is(const Thread *t, const char *class_name);

/* Clears and returns the pending exception. Death stays pending, and gives NULL. */
Object *exception_catch(Thread *t);

/* Throws NullPointerException and returns false if the handle holds null. */
bool exception_require(Thread *t, Handle handle);

#endif
