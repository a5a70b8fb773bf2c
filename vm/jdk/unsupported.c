#include "jdk/unsupported.h"

#include <string.h>

#include "runtime/describe.h"

static const struct {
    const char *module;
    const char *facility;
} facilities[] = {
    {"jdk.hotspot.agent", "the debugger"},
    {"jdk.incubator.foreign", "the incubating foreign linker"},
    {"jdk.internal.vm.ci", "JVMCI"},
    {"jdk.jdi", "the debugger"},
    {"jdk.jfr", "the flight recorder"},
    {"jdk.sctp", "SCTP"},
};

const char *unsupported_facility(const char *module)
{
    for (size_t i = 0; i < COUNT_OF(facilities); i++)
        if (strcmp(module, facilities[i].module) == 0)
            return facilities[i].facility;
    return NULL;
}

static void refuse(Thread *t)
{
    FrameIterator it = frames_of(t);
    frames_next(&it);
    exception_throw(t, JDK_UNSATISFIED_LINK_ERROR, "Atoll does not support %s, which '%s' needs",
                    unsupported_facility(it.method->holder->module), describe_method(t, it.method));
}

NativeFunction *unsupported_native(const Method *method)
{
    if (!unsupported_facility(method->holder->module))
        return NULL;
    bool only_prepares = strcmp(method_name(method), "initIDs") == 0 ||
                         strcmp(method_name(method), "initNative") == 0;
    return only_prepares ? (NativeFunction *)native_nothing : (NativeFunction *)refuse;
}
