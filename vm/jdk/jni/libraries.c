/* jdk.internal.loader.NativeLibraries: System.load and System.loadLibrary. */
#include "classes/image.h"
#include "jdk/io/path.h"
#include "jdk/jni/env.h"
#include "os/private_library.h"
#include "runtime/resources/notices.h"

#include <dlfcn.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>

/* The handle for one of the JDK's own libraries, which are never opened. Any value but 0 would
 * do. */
enum { NO_CODE = -1 };

/* The JDK's libraries whose natives are part of the VM. */
static const char *const built_in[] = {
    "libjava.so",           "libnet.so",    "libnio.so",   "libzip.so",
    "libjimage.so",         "libextnet.so", "libprefs.so", "libmanagement.so",
    "libmanagement_ext.so", "libjaas.so",   "librmi.so",
};

static Object *find_built_in(Thread *t, Handle file_name)
{
    if (!exception_require(t, file_name))
        return NULL;
    const char *name = string_to_utf8(t, handle_get(file_name), NULL);
    for (size_t i = 0; name && i < COUNT_OF(built_in); i++)
        if (strcmp(name, built_in[i]) == 0)
            return string_from_utf8(t, name + strlen("lib"), strlen(name) - strlen("lib.so"));
    return NULL;
}

/* The JDK's other libraries need HotSpot. Loading one does nothing, so that classes such as
 * java.awt.Color work until they call a native; see unsupported.h. */
static bool belongs_to_jdk(const char *path)
{
    char folder[PATH_MAX];
    size_t length = realpath(image_jdk_dir(), folder) ? strlen(folder) : 0;
    return length && strncmp(path, folder, length) == 0 &&
           strncmp(path + length, "/lib/", strlen("/lib/")) == 0;
}

static void close_library(void *handle, UNUSED size_t size)
{
    dlclose(handle);
}

typedef struct {
    jint (*function)(JavaVM *vm, void *reserved);
    JavaVM *vm;
    jint result;
} Hook;

static void call_hook(void *context)
{
    Hook *hook = context;
    hook->result = hook->function(hook->vm, NULL);
}

/* Runs JNI_OnLoad or JNI_OnUnload, if the library has it. */
static jint run_hook(Thread *t, void *handle, const char *name)
{
    Hook hook = {dlsym(handle, name), &t->isolate->library.jni->functions, JNI_VERSION_1_1};
    JniThread *env = hook.function ? jni_thread(t) : NULL;
    if (env)
        jni_run(env, &(JniRun){.run = call_hook}, &hook);
    return hook.result;
}

/* NULL means an exception is pending. */
static void *open_library(Thread *t, const char *path)
{
    if (!isolate_spec(t)->allow_jni) {
        notice_met(t->isolate, MET_JNI, path);
        exception_throw(t, JDK_UNSATISFIED_LINK_ERROR,
                        "%s: loading a native library needs allow.jni in the isolate's spec", path);
        return NULL;
    }
    JniVm *vm = jni_vm(t);
    if (!vm)
        return NULL;
    if (!stdio_capture_native_output(t)) {
        throw_errno_with(t, JDK_UNSATISFIED_LINK_ERROR, path);
        return NULL;
    }
    PrivateLibrary library = SYSTEM_CALL_ONCE(t, private_library_open(path));
    if (!library.handle)
        exception_throw(t, JDK_UNSATISFIED_LINK_ERROR, "%s: %s", path, library.error);
    else if (library.must_stay)
        vm->is_resident = true;
    else if (!ledger_add(t->isolate->resources.ledger, library.handle, 0, close_library))
        exception_throw_out_of_memory(t, "JNI state");
    return exception_pending(t) ? NULL : library.handle;
}

static bool load(Thread *t, Handle library, Handle name, bool is_built_in, bool is_jni)
{
    const char *path = is_built_in ? NULL : path_from_string(t, name);
    void *handle = NULL;
    jint version = JNI_VERSION_1_8;
    if (path && !belongs_to_jdk(path)) {
        handle = open_library(t, path);
        if (handle && is_jni)
            version = run_hook(t, handle, "JNI_OnLoad");
        if (!jni_supports_version(version))
            exception_throw(t, JDK_UNSATISFIED_LINK_ERROR,
                            "unsupported JNI version 0x%08X required by %s", version, path);
    }
    JDK_FIELD(handle_get(library), int64_t, "handle") = handle ? (int64_t)handle : NO_CODE;
    JDK_FIELD(handle_get(library), int32_t, "jniVersion") = version;
    return true;
}

/* Called once the library's class loader is unreachable. */
static void unload(Thread *t, UNUSED Handle name, UNUSED bool is_built_in, bool is_jni,
                   int64_t handle)
{
    if (handle == NO_CODE)
        return;
    if (is_jni)
        run_hook(t, (void *)handle, "JNI_OnUnload");
    if (ledger_remove(t->isolate->resources.ledger, (void *)handle, close_library))
        SYSTEM_CALL_ONCE(t, dlclose((void *)handle));
}

static int64_t find_entry(Thread *t, Handle library, Handle name)
{
    int64_t handle = JDK_FIELD(handle_get(library), int64_t, "handle");
    if (handle == NO_CODE)
        return 0;
    const char *symbol = string_to_utf8(t, handle_get(name), NULL);
    return symbol ? (int64_t)SYSTEM_CALL_ONCE(t, dlsym((void *)handle, symbol)) : 0;
}

static const Native loading_natives[] = {
    NATIVE("findBuiltinLib(L)L", find_built_in),
    NATIVE("load(LLZZZ)Z", load),
    NATIVE("unload(LZZJ)V", unload),
    NATIVE("findEntry0(LL)J", find_entry),
};

const NativeClass library_natives[] = {
    NATIVE_CLASS("jdk/internal/loader/NativeLibraries", loading_natives),
    {0},
};
