/* Implements runtime/call.h. That header is in vm/runtime so that code below the interpreter can
 * call Java. */
#include "runtime/call.h"

#include <stdarg.h>

#include "classes/dispatch.h"
#include "classes/link.h"
#include "classes/loader.h"
#include "classfile/descriptor.h"
#include "gc/heap.h"
#include "interp/interpreter.h"
#include "runtime/describe.h"
#include "runtime/exception.h"

Value call_method(Thread *t, const Method *method, const Value *args)
{
    return interpreter_call(t, method, args);
}

enum { MAX_NAMED_ARGUMENTS = 24 };

/* Arguments, with the references among them rooted while the method is looked up. */
typedef struct {
    Value values[MAX_NAMED_ARGUMENTS];
    Handle roots[MAX_NAMED_ARGUMENTS];
    unsigned count;
} NamedArguments;

static void add_reference(Thread *t, NamedArguments *args, Object *object)
{
    args->roots[args->count++] = handle_new(t, object);
}

static void add_parameters(Thread *t, NamedArguments *args, const char *descriptor, va_list list)
{
    for (const char *p = descriptor + 1; *p != ')'; p = descriptor_next(p)) {
        assert(args->count < MAX_NAMED_ARGUMENTS);
        char kind = descriptor_kind(p);
        if (kind == 'L') {
            add_reference(t, args, va_arg(list, Object *));
            continue;
        }
        Value *value = &args->values[args->count++];
        if (kind == 'J')
            value->j = va_arg(list, int64_t);
        else if (kind == 'D')
            value->d = va_arg(list, double);
        else if (kind == 'F')
            value->f = (float)va_arg(list, double);
        else
            value->i = va_arg(list, int);
    }
}

/* Expands in a variadic function whose last named parameter is descriptor. */
#define ADD_PARAMETERS(t, args, descriptor)        \
    do {                                           \
        va_list list;                              \
        va_start(list, descriptor);                \
        add_parameters(t, args, descriptor, list); \
        va_end(list);                              \
    } while (0)

/* Looks the method up in cls and calls it. If receiver is not NULL, the call is virtual on that
 * class. */
static Value call_named(Thread *t, const Class *cls, const Class *receiver, const char *name,
                        const char *descriptor, NamedArguments *args)
{
    if (exception_pending(t))
        return (Value){0};
    const Method *method = dispatch_lookup(cls, name, descriptor);
    if (!method)
        exception_throw(t, JDK_NO_SUCH_METHOD_ERROR, "'%s'",
                        describe_signature(t, cls, name, descriptor));
    else if (receiver)
        method = dispatch_select(t, receiver, method);
    if (!method)
        return (Value){0};
    for (unsigned i = 0; i < args->count; i++)
        if (args->roots[i].slot)
            args->values[i].l = handle_get(args->roots[i]);
    return call_method(t, method, args->values);
}

static const Class *initialized_class(Thread *t, const char *name)
{
    const Class *cls = exception_pending(t) ? NULL : loader_load_boot(t, name);
    return cls && class_initialize(t, cls, TRIGGER_VM) ? cls : NULL;
}

Value call_static(Thread *t, const char *class_name, const char *name, const char *descriptor, ...)
{
    HANDLE_SCOPE(t);
    NamedArguments args = {0};
    ADD_PARAMETERS(t, &args, descriptor);
    return call_named(t, initialized_class(t, class_name), NULL, name, descriptor, &args);
}

Value call_virtual(Thread *t, Object *receiver, const char *name, const char *descriptor, ...)
{
    if (!receiver) {
        exception_throw_plain(t, JDK_NULL_POINTER_EXCEPTION);
        return (Value){0};
    }
    HANDLE_SCOPE(t);
    NamedArguments args = {0};
    add_reference(t, &args, receiver);
    ADD_PARAMETERS(t, &args, descriptor);
    const Class *cls = exception_pending(t) ? NULL : object_class(receiver);
    return call_named(t, cls, cls, name, descriptor, &args);
}

Object *call_new(Thread *t, const char *class_name, const char *descriptor, ...)
{
    HANDLE_SCOPE(t);
    NamedArguments args = {0};
    add_reference(t, &args, NULL);
    ADD_PARAMETERS(t, &args, descriptor);
    const Class *cls = initialized_class(t, class_name);
    if (!cls)
        return NULL;
    handle_set(args.roots[0], heap_alloc(t, cls));
    call_named(t, cls, NULL, "<init>", descriptor, &args);
    return exception_pending(t) ? NULL : handle_get(args.roots[0]);
}

void call_constructor(Thread *t, Object *object, const char *descriptor, ...)
{
    if (exception_pending(t))
        return;
    HANDLE_SCOPE(t);
    NamedArguments args = {0};
    add_reference(t, &args, object);
    ADD_PARAMETERS(t, &args, descriptor);
    call_named(t, object_class(object), NULL, "<init>", descriptor, &args);
}
