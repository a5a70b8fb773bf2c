/* Booting the class library in a template. */
#include "jdk/core/boot.h"

#include "classes/link.h"
#include "classes/loader.h"
#include "classes/registry.h"
#include "classes/state.h"
#include "jdk/core/properties.h"
#include "jdk/core/threads.h"
#include "jdk/core/warm_up.h"
#include "jdk/native.h"
#include "jdk/release.h"
#include "runtime/describe.h"
#include "runtime/isolate.h"
#include "runtime/library.h"

#define SYSTEM_CLASS "java/lang/System"
#define GROUP_CLASS "java/lang/ThreadGroup"
#define SYNCHRONIZER_CLASS "java/util/concurrent/locks/AbstractQueuedSynchronizer"

static bool initialize_all(Thread *t, const char *const *names)
{
    while (*names && !exception_pending(t))
        native_class(t, *names++);
    return !exception_pending(t);
}

/* The VM makes instances of these classes before it can run any of their code. */
static bool link_first_classes(Thread *t)
{
    static const char *const names[] = {JDK_OBJECT, JDK_STRING, JDK_CLASS, "java/lang/Thread"};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        const Class *cls = loader_load_boot(t, names[i]);
        if (!cls || !class_link(t, cls))
            return false;
    }
    return true;
}

static bool make_main_thread(Thread *t)
{
    isolate_set_root(t, ROOT_DORMANT_THREADS,
                     heap_alloc_array(t, known.object_array, HELPER_THREAD_COUNT));
    isolate_set_root(t, ROOT_SYSTEM_GROUP, call_new(t, GROUP_CLASS, "()V"));
    Object *name = exception_pending(t) ? NULL : string_new(t, "main");
    isolate_set_root(t, ROOT_MAIN_GROUP,
                     call_new(t, GROUP_CLASS, "(L" GROUP_CLASS ";L" JDK_STRING ";)V",
                              isolate_root(t, ROOT_SYSTEM_GROUP), name));
    return !exception_pending(t) && native_class(t, "java/lang/Thread") &&
           library_attach_thread(t, "main", true);
}

/* In java the helper threads start with the VM. Here they start when they first have work, when
 * the heap may be full. A class that they failed to initialise then would be lost to the program
 * too, so all that they use is made ready now. */
static bool prepare_helpers(Thread *t)
{
    static const struct {
        const char *name;
        Releases releases;
    } used[] = {
        {"jdk/internal/ref/Cleaner", IN_ALL},
        {"java/util/concurrent/TimeUnit", IN_21},
        {"java/util/concurrent/locks/LockSupport", IN_21},
        {SYNCHRONIZER_CLASS "$ConditionNode", IN_21},
        {SYNCHRONIZER_CLASS "$ExclusiveNode", IN_21},
    };
    for (size_t i = 0; i < COUNT_OF(used); i++) {
        if (!release_is(used[i].releases))
            continue;
        const Class *cls = native_class(t, used[i].name);
        if (!cls || !class_mirror(t, cls))
            return false;
    }
    return true;
}

bool boot_modules(Thread *t)
{
    return call_static(t, SYSTEM_CLASS, "initPhase2", "(ZZ)I", false, false).i == 0 &&
           !exception_pending(t);
}

bool library_boot(Thread *t)
{
    static const char *const first[] = {JDK_STRING, SYSTEM_CLASS, JDK_CLASS, NULL};
    static const char *const before_phase_1[] = {"java/lang/Module",
                                                 "jdk/internal/misc/UnsafeConstants",
                                                 "java/lang/reflect/Method",
                                                 "java/lang/ref/Reference",
                                                 "java/lang/ref/Finalizer",
                                                 "java/lang/ref/SoftReference",
                                                 NULL};
    /* Errors that may have to be made when there is no room to initialise their classes. */
    static const char *const after_phase_1[] = {JDK_OUT_OF_MEMORY_ERROR,
                                                JDK_STACK_OVERFLOW_ERROR,
                                                JDK_NULL_POINTER_EXCEPTION,
                                                JDK_CLASS_CAST_EXCEPTION,
                                                JDK_ARRAY_STORE_EXCEPTION,
                                                JDK_ARITHMETIC_EXCEPTION,
                                                JDK_ILLEGAL_MONITOR_STATE_EXCEPTION,
                                                JDK_ILLEGAL_ARGUMENT_EXCEPTION,
                                                JDK_INITIALIZER_ERROR,
                                                JDK_NO_CLASS_DEF_FOUND_ERROR,
                                                JDK_METHOD_HANDLE,
                                                "java/lang/invoke/MemberName",
                                                "java/lang/invoke/MethodHandleNatives",
                                                "jdk/internal/ref/CleanerFactory",
                                                NULL};
    HANDLE_SCOPE(t);
    if (!registry_open(t, handle_new(t, NULL), "") || !link_first_classes(t) ||
        !initialize_all(t, first) || !make_main_thread(t) || !initialize_all(t, before_phase_1))
        return false;
    call_static(t, SYSTEM_CLASS, "initPhase1", "()V");
    if (exception_pending(t))
        return false;
    isolate_set_root(t, ROOT_OUT_OF_MEMORY,
                     library_new_bare_error(t, JDK_OUT_OF_MEMORY_ERROR, "Java heap space"));

    BootStage stage = properties_boot_stage(t->isolate->options);
    if (!initialize_all(t, after_phase_1) || !prepare_helpers(t) ||
        (stage >= BOOT_COLD && !boot_modules(t)) || (stage >= BOOT_WARM && !warm_up(t)))
        return false;
    isolate_set_root(t, ROOT_MAIN_THREAD, t->object);
    thread_adopt_object(t, NULL);
    return true;
}

const char *library_describe_throwable(Thread *t, Handle throwable)
{
    enum { MAX_CAUSES = 4, MESSAGE_BYTES = 256 };
    const char *text = "";
    for (int depth = 0; text && handle_get(throwable) && depth < MAX_CAUSES; depth++) {
        char message[MESSAGE_BYTES] = "";
        Object *each = handle_get(throwable);
        const Class *cls = object_class(each);
        const Object *detail = library_throwable_message(t, each);
        Object *cause = object_get_ref(t, each, jdk.throwable_cause);
        if (detail)
            string_copy_utf8(t, detail, message, sizeof message);
        throwable = handle_new(t, cause == each ? NULL : cause);
        text = scratch_printf(t, "%s%s%s%s%s", text, depth ? ", caused by " : "",
                              describe_class(t, cls), detail ? ": " : "", message);
    }
    return text && *text ? text : "no cause is known";
}
