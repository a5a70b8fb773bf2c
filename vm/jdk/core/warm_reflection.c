#include "jdk/core/warm_reflection.h"

#include "classfile/names.h"
#include "gc/heap.h"
#include "jdk/lang/members.h"
#include "jdk/native.h"
#include "runtime/call.h"
#include "runtime/exception.h"
#include "runtime/known.h"

#define ANY "L" JDK_OBJECT ";"
#define TEXT "L" JDK_STRING ";"
#define ACCESSOR(kind) "()Ljdk/internal/reflect/" kind "Accessor;"

/* Only a member's shape matters. None is used, and one that an update has removed is passed over.
 */
static const struct {
    const char *holder;
    const char *name;
    const char *descriptor; /* NULL for a field. */
} members[] = {
    {JDK_OBJECT, "<init>", "()V"},
    {JDK_STRING, "<init>", "(" TEXT ")V"},
    {"java/util/AbstractMap$SimpleEntry", "<init>", "(" ANY ANY ")V"},
    {"java/util/ArrayList", "clear", "()V"},
    {"java/util/ArrayList", "clone", "()" ANY},
    {"java/util/ArrayList", "size", "()I"},
    {"java/util/ArrayList", "isEmpty", "()Z"},
    {"java/util/ArrayList", "ensureCapacity", "(I)V"},
    {"java/util/HashMap", "get", "(" ANY ")" ANY},
    {"java/util/HashMap", "putAll", "(Ljava/util/Map;)V"},
    {"java/util/HashMap", "put", "(" ANY ANY ")" ANY},
    {"java/util/function/Supplier", "get", "()" ANY},
    {"java/util/function/Function", "apply", "(" ANY ")" ANY},
    {"java/lang/System", "lineSeparator", "()" TEXT},
    {"java/lang/System", "setErr", "(Ljava/io/PrintStream;)V"},
    {JDK_STRING, "valueOf", "(" ANY ")" TEXT},
    {"java/util/ArrayList", "elementData", NULL},
    {"java/util/ArrayList", "size", NULL},
    {"java/util/ArrayList", "serialVersionUID", NULL},
    {JDK_STRING, "hashIsZero", NULL},
    {"java/util/Date", "fastTime", NULL},
    {"java/lang/Boolean", "TRUE", NULL},
};

static Object *make_accessor(Thread *t, const Class *cls, const char *name, const char *descriptor)
{
    const Field *field = descriptor ? NULL : class_declared_field(cls, name, NULL);
    const Method *method = descriptor ? class_declared_method(cls, name, descriptor) : NULL;
    if (exception_pending(t) || (!field && !method))
        return NULL;
    if (field)
        return call_virtual(t, member_reflect_field(t, field), "acquireOverrideFieldAccessor",
                            ACCESSOR("Field"))
            .l;
    if (method->traits & METHOD_CONSTRUCTOR)
        return call_virtual(t, member_reflect_method(t, method), "acquireConstructorAccessor",
                            ACCESSOR("Constructor"))
            .l;
    return call_virtual(t, member_reflect_method(t, method), "acquireMethodAccessor",
                        ACCESSOR("Method"))
        .l;
}

/* The accessors' own calls of their handles are linked when they first run. */
static void use_accessors(Thread *t)
{
    static const char *const methods[][2] = {
        {"size", "()I"}, {"get", "(" ANY ")" ANY}, {"put", "(" ANY ANY ")" ANY}};
    const Class *cls = native_class(t, "java/util/HashMap");
    if (!cls)
        return;
    Object *maker = make_accessor(t, cls, "<init>", "()V");
    Handle map = handle_new(t, call_virtual(t, maker, "newInstance", "([" ANY ")" ANY, NULL).l);
    for (size_t count = 0; count < COUNT_OF(methods) && !exception_pending(t); count++) {
        Handle arguments = handle_new(t, heap_alloc_array(t, known.object_array, (int64_t)count));
        Object *invoker = make_accessor(t, cls, methods[count][0], methods[count][1]);
        call_virtual(t, invoker, "invoke", "(" ANY "[" ANY ")" ANY, handle_get(map),
                     handle_get(arguments));
    }
    static const char *const fields[] = {"size", "table"};
    for (size_t i = 0; i < COUNT_OF(fields) && !exception_pending(t); i++) {
        Object *getter = make_accessor(t, cls, fields[i], NULL);
        call_virtual(t, getter, "get", "(" ANY ")" ANY, handle_get(map));
    }
}

void warm_reflection(Thread *t)
{
    for (size_t i = 0; i < COUNT_OF(members) && !exception_pending(t); i++) {
        const Class *cls = native_class(t, members[i].holder);
        if (cls)
            make_accessor(t, cls, members[i].name, members[i].descriptor);
    }
    if (!exception_pending(t))
        use_accessors(t);
}
