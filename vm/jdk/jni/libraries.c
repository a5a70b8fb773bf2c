/* jdk.internal.loader.NativeLibraries: System.load and System.loadLibrary. */
#include "jdk/io/path.h"
#include "jdk/jni/env.h"
#include "loader/image.h"
#include "os/private_library.h"

#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>

/* The JDK's libraries whose natives are part of the VM. */
static const char *const built_in[] = {
    "libjava.so",           "libnet.so",    "libnio.so",   "libzip.so",
    "libjimage.so",         "libextnet.so", "libprefs.so", "libmanagement.so",
    "libmanagement_ext.so", "libjaas.so",   "librmi.so",
};

/* The rest of the JDK's libraries need HotSpot. These are the starts of their names. */
static const struct {
    const char *prefix;
    const char *facility;
} unsupported[] = {
    {"libawt", "AWT"},
    {"libjawt", "AWT"},
    {"libfontmanager", "AWT"},
    {"libjavajpeg", "AWT"},
    {"liblcms", "AWT"},
    {"libmlib_image", "AWT"},
    {"libjsound", "sound"},
    {"libinstrument", "agents"},
    {"libattach", "attaching to a JVM"},
    {"libmanagement_agent", "the management agent"},
    {"libjdwp", "the debugger"},
    {"libdt_socket", "the debugger"},
    {"libsaproc", "the debugger"},
    {"", "this part of the JDK"},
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

static bool check_allowed(Thread *t, const char *path, const Class *from)
{
    const char *slash = strrchr(path, '/');
    const char *name = slash ? slash + 1 : path;
    size_t i = 0;
    while (strncmp(name, unsupported[i].prefix, strlen(unsupported[i].prefix)) != 0)
        i++;
    if ((from->traits & CLASS_IN_IMAGE) &&
        strncmp(path, image_jdk_dir(), strlen(image_jdk_dir())) == 0)
        exception_throw(t, JDK_UNSATISFIED_LINK_ERROR, "Atoll does not support %s (%s)",
                        unsupported[i].facility, name);
    else if (!isolate_spec(t)->allow_jni)
        exception_throw(t, JDK_UNSATISFIED_LINK_ERROR,
                        "%s: loading a native library needs allow.jni in the isolate's spec", path);
    return !exception_pending(t);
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
    Hook hook = {dlsym(handle, name), &t->isolate->jni->functions, JNI_VERSION_1_1};
    JniThread *env = hook.function ? jni_thread(t) : NULL;
    if (env)
        jni_run(env, &(JniRun){.run = call_hook}, &hook);
    return hook.result;
}

/* NULL means an exception is pending. */
static void *open_library(Thread *t, const char *path)
{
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
    else if (!ledger_add(t->isolate->ledger, library.handle, 0, close_library))
        exception_throw_out_of_memory(t, "JNI state");
    return exception_pending(t) ? NULL : library.handle;
}

static bool load(Thread *t, Handle library, Handle name, bool is_built_in, bool is_jni)
{
    void *handle = NULL;
    jint version = JNI_VERSION_1_8;
    if (!is_built_in) {
        const char *path = path_from_string(t, name);
        const Class *from = mirror_class(JDK_GET_REF(t, handle_get(library), "fromClass"));
        handle =
            !exception_pending(t) && check_allowed(t, path, from) ? open_library(t, path) : NULL;
        if (handle && is_jni)
            version = run_hook(t, handle, "JNI_OnLoad");
        if (!jni_supports_version(version))
            exception_throw(t, JDK_UNSATISFIED_LINK_ERROR,
                            "unsupported JNI version 0x%08X required by %s", version, path);
    }
    /* A built-in library's handle only has to differ from 0. */
    JDK_FIELD(handle_get(library), int64_t, "handle") = is_built_in ? -1 : (int64_t)handle;
    JDK_FIELD(handle_get(library), int32_t, "jniVersion") = version;
    return true;
}

/* Called once the library's class loader is unreachable. */
static void unload(Thread *t, UNUSED Handle name, bool is_built_in, bool is_jni, int64_t handle)
{
    if (is_built_in)
        return;
    if (is_jni)
        run_hook(t, (void *)handle, "JNI_OnUnload");
    if (ledger_remove(t->isolate->ledger, (void *)handle, close_library))
        SYSTEM_CALL_ONCE(t, dlclose((void *)handle));
}

static int64_t find_entry(Thread *t, Handle library, Handle name)
{
    if (JDK_FIELD(handle_get(library), bool, "isBuiltin"))
        return 0;
    void *handle = (void *)JDK_FIELD(handle_get(library), int64_t, "handle");
    const char *symbol = string_to_utf8(t, handle_get(name), NULL);
    return symbol ? (int64_t)SYSTEM_CALL_ONCE(t, dlsym(handle, symbol)) : 0;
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
