#include "jdk/core/warm_up.h"

#include "jdk/native.h"
#include "runtime/library.h"

#define LOOKUP_CLASS "java/lang/invoke/MethodHandles$Lookup"

/* Links a string concatenation, which leaves its lambda forms in the class library's caches. */
static void link_concatenation(Thread *t, const char *descriptor, const char *recipe)
{
    HANDLE_SCOPE(t);
    const Class *lookup = JDK_LOAD(t, LOOKUP_CLASS);
    Handle type =
        handle_new(t, lookup ? library_descriptor_type(t, known.object, descriptor) : NULL);
    Handle text = handle_new(t, handle_get(type) ? string_new(t, recipe) : NULL);
    Object *constants = handle_get(text) ? heap_alloc_array(t, known.object_array, 0) : NULL;
    if (constants)
        call_static(t, "java/lang/invoke/StringConcatFactory", "makeConcatWithConstants",
                    "(L" LOOKUP_CLASS ";Ljava/lang/String;Ljava/lang/invoke/MethodType;"
                    "Ljava/lang/String;[Ljava/lang/Object;)Ljava/lang/invoke/CallSite;",
                    ref_decode(t, *(Ref *)native_static(t, lookup, "IMPL_LOOKUP")),
                    handle_get(text), handle_get(type), handle_get(text), constants);
}

bool warm_up(Thread *t)
{
    static const char *const concatenations[][2] = {
        {"(Ljava/lang/String;)Ljava/lang/String;", "a\1"},
        {"(Ljava/lang/String;)Ljava/lang/String;", "a\1b"},
        {"(I)Ljava/lang/String;", "a\1"},
        {"(J)Ljava/lang/String;", "a\1b"},
        {"(Ljava/lang/String;Ljava/lang/String;)Ljava/lang/String;", "\1a\1"},
        {"(Ljava/lang/String;I)Ljava/lang/String;", "\1a\1"},
    };
    call_static(t, "java/util/function/Function", "identity", "()Ljava/util/function/Function;");
    call_static(t, "java/util/function/Predicate", "isEqual",
                "(Ljava/lang/Object;)Ljava/util/function/Predicate;", t->object);
    for (size_t i = 0; i < COUNT_OF(concatenations) && !exception_pending(t); i++)
        link_concatenation(t, concatenations[i][0], concatenations[i][1]);
    return !exception_pending(t);
}
