/* Compiled code does not check the addresses that the class library gives it. So a segment is
 * checked once, as it is made from a program's own numbers. That is enough, since an address that
 * has been the isolate's stays so until its end. */
#include "jdk/foreign/access.h"

#include <inttypes.h>
#include <string.h>

#include "base/text.h"
#include "runtime/exception.h"
#include "runtime/library.h"
#include "runtime/resources/mappings.h"
#include "runtime/resources/notices.h"

static void refuse(Thread *t, const char *what)
{
    notice_met(t->isolate, MET_JNI, what);
    exception_throw(t, "java/lang/IllegalCallerException",
                    "%s needs allow.jni in the isolate's spec", what);
}

bool foreign_require_permission(Thread *t, const char *what)
{
    if (!t->isolate->options->spec.allow_jni)
        refuse(t, what);
    return !exception_pending(t);
}

bool foreign_takes_range(const char *class_name, const MethodInfo *method)
{
    return starts_with(class_name, "jdk/internal/foreign/") && (method->flags & ACC_STATIC) &&
           strcmp(method->name, "makeNativeSegmentUnchecked") == 0 &&
           starts_with(method->descriptor, "(JJ");
}

/* Only reinterpret passes an action for the arena's end. */
static bool serves_reinterpret(const Method *method)
{
    return strstr(method_descriptor(method), "Ljava/lang/Runnable;") != NULL;
}

int64_t library_range_length(const Thread *t, const Method *method, uint64_t address,
                             int64_t length)
{
    const NativeMemory *memory = &t->isolate->resources.native_memory;
    if (!length || !memory->capacity || native_memory_holds(memory, address, length) ||
        mappings_reserve(t, address, length))
        return length;
    /* A null pointer, as at the end of a list, can be read with any target layout. */
    return !address && !serves_reinterpret(method) ? 0 : RANGE_REFUSED;
}

void library_refuse_range(Thread *t, uint64_t address, int64_t length)
{
    HANDLE_SCOPE(t);
    const char *what = scratch_printf(
        t, "a segment of %" PRId64 " bytes at 0x%" PRIx64 ", outside this isolate's native memory,",
        length, address);
    if (what)
        refuse(t, what);
}
