/* jdk.internal.loader: System.load, System.loadLibrary, and the foreign API's symbol lookups.
 *
 * An isolate that may load libraries is the only one in its process, so they are loaded
 * as java loads them. */
#include "base/text.h"
#include "classes/image.h"
#include "jdk/core/locale.h"
#include "jdk/foreign/access.h"
#include "jdk/io/path.h"
#include "jdk/jni/env.h"
#include "jdk/jni/jdk_libraries.h"
#include "jdk/jni/libjvm.h"
#include "jdk/jni/traces.h"
#include "os/allowance.h"
#include "runtime/resources/caller.h"
#include "runtime/resources/notices.h"
#include "runtime/threads/monitor.h"
#include "runtime/threads/threads.h"

#include <dlfcn.h>
#include <fenv.h>
#include <gnu/lib-names.h>
#include <limits.h>
#include <locale.h>
#include <stdio.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

/* Handles for libraries that are never opened. The second is the JDK's for the default lookup,
 * which is empty and only depends on the C library. */
enum { NO_CODE = -1, C_LIBRARY = -2 };

#define LOADING_CLASS "jdk/internal/loader/NativeLibraries"

enum { ERROR_BYTES = 2 * PATH_MAX };

/* A library's constructors and destructors may use JNI, so they run as native methods do. */
static void run_as_native(Thread *t, void (*run)(void *context), void *context)
{
    JniThread *env = jni_thread(t);
    if (env)
        jni_run(env, &(JniRun){.run = run}, context);
}

/* ---- Opening ---- */

typedef struct {
    const char *path;
    void *handle;
    char error[ERROR_BYTES];
} Opening;

static void *open_handle(const char *path, int flags)
{
    void *handle = dlopen(path, RTLD_LAZY | flags);
    if (handle)
        traces_note_open(handle);
    return handle;
}

/* java's launcher has the JDK's folder on its search path, so a library may need one from there
 * without saying where it is. The dynamic linker's message starts with the name that it missed. */
static bool open_missed_dependency(const char *error)
{
    char path[PATH_MAX];
    int length = (int)strcspn(error, ":/");
    snprintf(path, sizeof path, "%s/lib/%.*s", image_jdk_dir(), length, error);
    return error[length] == ':' && !open_handle(path, RTLD_NOLOAD) && open_handle(path, 0);
}

static void open_file(void *context)
{
    Opening *opening = context;
    /* A library that was built with -ffast-math would change the results of Java's arithmetic. */
    fenv_t arithmetic;
    fegetenv(&arithmetic);
    do {
        opening->handle = open_handle(opening->path, 0);
        snprintf(opening->error, sizeof opening->error, "%s", opening->handle ? "" : dlerror());
    } while (!opening->handle && open_missed_dependency(opening->error));
    fesetenv(&arithmetic);
}

static void close_file(void *handle)
{
    traces_note_close(handle);
    dlclose(handle);
}

/* java always has libjava.so loaded, and its JNU_ functions know the platform's encoding. If it
 * cannot be loaded, only the libraries that need it fail. */
static void open_libjava(void *encoding)
{
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/lib/libjava.so", image_jdk_dir());
    void *handle = open_handle(path, 0);
    void (*initialize)(JNIEnv *, const char *) =
        handle ? dlsym(handle, "InitializeEncoding") : NULL;
    if (initialize)
        initialize(&jni_current()->functions, encoding);
}

static void stand_by(Thread *t, UNUSED intptr_t unused)
{
    jni_await_death(t);
}

/* Only an isolate's own threads start those that the host asks for, such as one for shutdown hooks,
 * and all of the program's may be in native code. Where output is captured, the thread that
 * passes it on is there to do it. Returns 0 or an errno value. */
static int start_companion(Thread *t)
{
    const Options *options = t->isolate->options;
    static char buffer[BUFSIZ];
    if (options_have_caller(options)) /* An earlier isolate may have had other streams. */
        setvbuf(stdout, buffer, isatty(STDOUT_FILENO) ? _IOLBF : _IOFBF, sizeof buffer);
    if (options_have_launcher(options))
        return threads_start(t->isolate, (ThreadPlan){.body = stand_by, .is_daemon = true});
    setlinebuf(stdout); /* So that the log has each line in its place among Java's. */
    return stdio_capture_native_output(t) ? 0 : errno;
}

static bool prepare_process(Thread *t, const char *path)
{
    if (t->isolate->library.jni)
        return true;
    const char *error = SYSTEM_CALL_ONCE(t, libjvm_load());
    int failure = error ? 0 : start_companion(t);
    if (error || failure)
        exception_throw(t, JDK_UNSATISFIED_LINK_ERROR, "%s: cannot prepare for native code: %s",
                        path, error ? error : allowance_cause(failure).text);
    if (exception_pending(t) || !jni_vm(t))
        return false;
    if (atoll_spec_borrows_process(isolate_spec(t)))
        traces_begin();
    setlocale(LC_ALL, "");
    Locale locale = locale_of(t->isolate->options);
    run_as_native(t, open_libjava, (void *)locale.encoding);
    return !exception_pending(t);
}

bool jni_prepare_process(Thread *t, const char *what)
{
    const Class *cls = JDK_LOAD(t, LOADING_CLASS);
    Object *lock = cls ? class_mirror(t, cls) : NULL;
    uint32_t held = t->stack.lock_count;
    if (!lock || !monitor_enter(t, lock))
        return false;
    bool is_prepared = prepare_process(t, what);
    if (!exception_is_death(t))
        monitor_release_to(t, held);
    return is_prepared;
}

/* A path of NULL stands for the process. NULL means an exception is pending. */
static void *open_library(Thread *t, const char *path, const char *name)
{
    if (!isolate_spec(t)->allow_jni) {
        notice_met(t->isolate, MET_JNI, name);
        exception_throw(t, JDK_UNSATISFIED_LINK_ERROR,
                        "%s: loading a native library needs allow.jni in the isolate's spec", name);
        return NULL;
    }
    if (!jni_prepare_process(t, name))
        return NULL;
    Opening opening = {.path = path};
    run_as_native(t, open_file, &opening);
    if (!opening.handle)
        exception_throw(t, JDK_UNSATISFIED_LINK_ERROR, "%s: %s", name, opening.error);
    return exception_pending(t) ? NULL : opening.handle;
}

static int32_t detach_caller(JniThread *env)
{
    JNI_ENTRY(t, &env->functions);
    int32_t session = caller_ask(t, (CallerRequest){.kind = CALLER_DETACH});
    return session < 0 ? -errno : session;
}

/* Takes the place of the C library's. A daemon leaves its terminal so, and it is its caller that
 * has the terminal. */
pid_t setsid(void)
{
    JniThread *env = jni_current();
    const Thread *t = env ? env->thread : NULL;
    if (!t || !t->library.is_in_native_code || !options_have_caller(t->isolate->options) ||
        getpid() != t->isolate->resources.pid.host)
        return (pid_t)syscall(SYS_setsid);
    int32_t answer = detach_caller(env);
    if (answer < 0)
        errno = -answer;
    return answer < 0 ? -1 : answer;
}

/* ---- JNI_OnLoad and JNI_OnUnload ---- */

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

typedef struct {
    void *handle;
    const char *symbol;
    void *address;
} Lookup;

/* The mathematical library depends on the rest, so its handle finds the symbols of both. */
static void *c_library(void)
{
    static void *_Atomic handle;
    if (!handle)
        handle = dlopen(LIBM_SO, RTLD_LAZY | RTLD_NOLOAD);
    return handle;
}

/* The executable replaces some of the C library's symbols, malloc and free among them. To call the
 * originals would mix two allocators. */
static void *symbol_in(void *handle, const char *symbol)
{
    void *address = dlsym(handle, symbol);
    return address && address == dlsym(c_library(), symbol) ? dlsym(RTLD_DEFAULT, symbol) : address;
}

static void look_up(void *context)
{
    Lookup *lookup = context;
    lookup->address = symbol_in(lookup->handle, lookup->symbol);
}

/* A lookup in a library counts as native code, so that the library is not closed meanwhile. */
static void *find_symbol(Thread *t, void *handle, const char *symbol)
{
    Lookup lookup = {handle, symbol, NULL};
    if (symbol && handle == RTLD_DEFAULT)
        return SYSTEM_CALL_ONCE(t, dlsym(handle, symbol));
    if (symbol && handle == (void *)C_LIBRARY)
        return SYSTEM_CALL_ONCE(t, symbol_in(c_library(), symbol));
    if (symbol)
        run_as_native(t, look_up, &lookup);
    return lookup.address;
}

/* A library that is linked into the process has its name after that of each hook. For any other,
 * linked_name is NULL. */
static void *find_hook(Thread *t, void *handle, const char *hook, const char *linked_name)
{
    return find_symbol(t, handle,
                       linked_name ? scratch_printf(t, "%s_%s", hook, linked_name) : hook);
}

static jint run_hook(Thread *t, void *handle, const char *name, const char *linked_name)
{
    Hook hook = {find_hook(t, handle, name, linked_name), &t->isolate->library.jni->functions,
                 JNI_VERSION_1_1};
    if (hook.function && !exception_pending(t))
        run_as_native(t, call_hook, &hook);
    return hook.result;
}

/* ---- The natives ---- */

static bool is_linked(Thread *t, const char *name)
{
    return isolate_spec(t)->allow_jni && find_hook(t, RTLD_DEFAULT, "JNI_OnLoad", name);
}

static Object *find_built_in(Thread *t, Handle file_name)
{
    if (!exception_require(t, file_name))
        return NULL;
    const char *file = string_to_utf8(t, handle_get(file_name), NULL);
    if (!file || strlen(file) <= strlen("lib.so"))
        return NULL;
    const char *name =
        scratch_printf(t, "%.*s", (int)(strlen(file) - strlen("lib.so")), file + strlen("lib"));
    bool is_built_in = name && (jdk_library_is_built_in(file) || is_linked(t, name));
    return is_built_in && !exception_pending(t) ? string_from_utf8(t, name, strlen(name)) : NULL;
}

/* Runs JNI_OnLoad, and closes the library again if that fails. */
static jint initialize(Thread *t, void *handle, const char *name, bool is_built_in)
{
    jint version = run_hook(t, handle, "JNI_OnLoad", is_built_in ? name : NULL);
    if (!jni_supports_version(version) || (is_built_in && version < JNI_VERSION_1_8))
        exception_throw(t, JDK_UNSATISFIED_LINK_ERROR,
                        "unsupported JNI version 0x%08X required by %s", version, name);
    if (!exception_pending(t) || exception_is_death(t))
        return version;
    Handle thrown = handle_new(t, exception_catch(t));
    run_as_native(t, close_file, handle);
    if (!exception_pending(t))
        exception_raise(t, handle_get(thrown));
    return version;
}

static bool is_c_library(const char *path)
{
    return path && ends_with(path, "/libsyslookup.so");
}

static bool load(Thread *t, Handle library, Handle string, bool is_built_in, bool is_jni)
{
    const char *name =
        is_built_in ? string_to_utf8(t, handle_get(string), NULL) : path_from_string(t, string);
    int64_t stand_in = is_c_library(name) ? C_LIBRARY : NO_CODE;
    bool has_code = name && stand_in == NO_CODE &&
                    (is_built_in ? is_linked(t, name) : !jdk_library_is_skipped(t, name));
    void *handle = has_code ? open_library(t, is_built_in ? NULL : name, name) : NULL;
    jint version = handle && is_jni ? initialize(t, handle, name, is_built_in) : JNI_VERSION_1_8;
    JDK_FIELD(handle_get(library), int64_t, "handle") = handle ? (int64_t)handle : stand_in;
    JDK_FIELD(handle_get(library), int32_t, "jniVersion") = version;
    return true;
}

/* Called once the library's class loader is unreachable. */
static void unload(Thread *t, Handle name, bool is_built_in, bool is_jni, int64_t handle)
{
    if (handle == NO_CODE || handle == C_LIBRARY)
        return;
    const char *linked_name = is_built_in ? string_to_utf8(t, handle_get(name), NULL) : NULL;
    if (is_jni)
        run_hook(t, (void *)handle, "JNI_OnUnload", linked_name);
    if (!exception_pending(t))
        run_as_native(t, close_file, (void *)handle);
}

static int64_t find_entry(Thread *t, int64_t handle, Handle name)
{
    if (handle == NO_CODE)
        return 0;
    return (int64_t)find_symbol(t, (void *)handle, string_to_utf8(t, handle_get(name), NULL));
}

static int64_t find_entry_of(Thread *t, Handle library, Handle name)
{
    return find_entry(t, JDK_FIELD(handle_get(library), int64_t, "handle"), name);
}

/* After 17, libraries that are not for JNI have a class of their own. */
static bool load_for_jni(Thread *t, Handle library, Handle string, bool is_built_in)
{
    return load(t, library, string, is_built_in, true);
}

static void unload_for_jni(Thread *t, Handle name, bool is_built_in, int64_t handle)
{
    unload(t, name, is_built_in, true, handle);
}

/* A name without a slash is for the dynamic linker to find. */
static bool load_raw(Thread *t, Handle library, Handle string)
{
    Opening opening = {.path = string_to_utf8(t, handle_get(string), NULL)};
    const char *what = opening.path ? scratch_printf(t, "loading %s", opening.path) : NULL;
    if (is_c_library(opening.path))
        opening.handle = (void *)C_LIBRARY;
    else if (what && foreign_require_permission(t, what) && jni_prepare_process(t, opening.path))
        run_as_native(t, open_file, &opening);
    JDK_FIELD(handle_get(library), int64_t, "handle") = (int64_t)opening.handle;
    return opening.handle != NULL;
}

static void unload_raw(Thread *t, Handle name, int64_t handle)
{
    unload(t, name, false, false, handle);
}

static const Native raw_natives[] = {
    NATIVE("load0(LL)Z", load_raw),
    NATIVE("unload0(LJ)V", unload_raw),
};

static const Native loading_natives[] = {
    NATIVE("findBuiltinLib(L)L", find_built_in),
    NATIVE("load(LLZZZ)Z", load),
    NATIVE("unload(LZZJ)V", unload),
    NATIVE("findEntry0(LL)J", find_entry_of),
    NATIVE("load(LLZZ)Z", load_for_jni),
    NATIVE("unload(LZJ)V", unload_for_jni),
};

static const Native entry_natives[] = {
    NATIVE("findEntry0(JL)J", find_entry),
};

const NativeClass library_natives[] = {
    NATIVE_CLASS(LOADING_CLASS, loading_natives),
    NATIVE_CLASS("jdk/internal/loader/NativeLibrary", entry_natives),
    NATIVE_CLASS("jdk/internal/loader/RawNativeLibraries", raw_natives),
    {0},
};
