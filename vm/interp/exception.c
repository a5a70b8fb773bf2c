/* Implements runtime/exception.h. Making an exception runs Java code, so this file is with the
 * interpreter; the header is in vm/runtime so that code below the interpreter can throw. */
#include "runtime/exception.h"

#include <stdio.h>
#include <string.h>

#include "runtime/call.h"
#include "runtime/isolate.h"
#include "runtime/known.h"
#include "runtime/library.h"
#include "runtime/strings.h"
#include "runtime/threads/stack_meter.h"

void exception_raise(Thread *t, Object *throwable)
{
    if (!t->exception)
        t->exception = throwable;
}

/* message may be NULL. */
static Object *make(Thread *t, const char *class_name, const char *message)
{
    if (exception_pending(t))
        return NULL;
    if (isolate_is_template(t->isolate) && !isolate_root(t, ROOT_OUT_OF_MEMORY)) {
        /* Making an exception this early would only fail again, without end. */
        isolate_fail(t->isolate, "the class library did not boot: %s: %s", class_name,
                     message ? message : "");
        exception_raise_death(t);
        return NULL;
    }
    if (!message)
        return call_new(t, class_name, "()V");
    return call_new(t, class_name, "(L" JDK_STRING ";)V", string_new(t, message));
}

void exception_throw(Thread *t, const char *class_name, const char *format, ...)
{
    HANDLE_SCOPE(t);
    va_list args;
    va_start(args, format);
    const char *message = scratch_vprintf(t, format, args);
    va_end(args);
    exception_raise(t, make(t, class_name, message));
}

void exception_throw_plain(Thread *t, const char *class_name)
{
    exception_raise(t, make(t, class_name, NULL));
}

void exception_throw_caused(Thread *t, const char *class_name, Handle cause, const char *message)
{
    Object *throwable = make(t, class_name, message);
    if (throwable && handle_get(cause))
        library_set_throwable_cause(t, throwable, handle_get(cause));
    exception_raise(t, throwable);
}

static void raise_bare(Thread *t, const char *class_name, const char *message)
{
    HANDLE_SCOPE(t);
    Handle error = handle_new(t, library_new_bare_error(t, class_name, message));
    if (handle_get(error))
        library_fill_in_stack_trace(t, error);
    exception_raise(t, handle_get(error));
}

void exception_throw_out_of_memory(Thread *t, const char *message)
{
    t->isolate->life.has_run_short = true;
    if (exception_pending(t))
        return;
    if (!isolate_root(t, ROOT_OUT_OF_MEMORY)) {
        make(t, JDK_OUT_OF_MEMORY_ERROR, message);
        return;
    }
    library_out_of_memory(t, message);
    if (exception_pending(t))
        return;
    if (t->in_error) {
        exception_raise(t, isolate_root(t, ROOT_OUT_OF_MEMORY));
    } else {
        t->in_error = true;
        raise_bare(t, JDK_OUT_OF_MEMORY_ERROR, message);
        t->in_error = false;
    }
}

void exception_throw_stack_overflow(Thread *t)
{
    t->scoped_values = 0; /* The code that would strike entries from that cache may overflow too. */
    if (!exception_pending(t))
        raise_bare(t, JDK_STACK_OVERFLOW_ERROR, NULL);
}

bool exception_extend_c_stack(Thread *t)
{
    if (t->stack.handle_top + HANDLES_PER_CALL < t->stack.handles_end &&
        stack_meter_extend_c(t, __builtin_frame_address(0)))
        return true;
    exception_throw_stack_overflow(t);
    return false;
}

bool exception_is(const Thread *t, const char *class_name)
{
    if (!exception_pending(t) || exception_is_death(t))
        return false;
    for (const Class *cls = object_class(t->exception); cls; cls = cls->super)
        if (cls->loader_key == LOADER_BOOT && strcmp(cls->name, class_name) == 0)
            return true;
    return false;
}

Object *exception_catch(Thread *t)
{
    if (exception_is_death(t))
        return NULL;
    Object *throwable = t->exception;
    t->exception = NULL;
    return throwable;
}

bool exception_require(Thread *t, Handle handle)
{
    if (handle_get(handle))
        return true;
    exception_throw_plain(t, JDK_NULL_POINTER_EXCEPTION);
    return false;
}
