#include "jdk/core/fix_up.h"

#include <stdlib.h>
#include <string.h>

#include "base/hash.h"
#include "classes/loader.h"
#include "jdk/core/boot.h"
#include "jdk/core/boot_patch.h"
#include "jdk/core/boot_path.h"
#include "jdk/core/properties.h"
#include "jdk/core/threads.h"
#include "jdk/native.h"
#include "jdk/release.h"
#include "os/clock.h"
#include "runtime/isolate.h"
#include "runtime/library.h"
#include "runtime/strings.h"

#define STATIC_PROPERTY_CLASS "jdk/internal/util/StaticProperty"
#define LOCALE_CLASS "java/util/Locale"
#define MODULE_BOOTSTRAP "jdk/internal/module/ModuleBootstrap"
#define CLASS_PATH_CLASS "jdk/internal/loader/URLClassPath"

static Object *get_static(Thread *t, const char *class_name, const char *name)
{
    const Class *cls = exception_pending(t) ? NULL : native_class(t, class_name);
    return cls ? ref_decode(t, *(Ref *)native_static(t, cls, name)) : NULL;
}

/* All that its initialiser does is to copy properties. */
static void fix_static_properties(Thread *t)
{
    const Class *cls = JDK_LOAD(t, STATIC_PROPERTY_CLASS);
    if (cls)
        call_method(t, cls->initializer, NULL);
}

/* From 21 on, the library warns if the folder that an option has named is missing. */
static void fix_temporary_folder(Thread *t)
{
    const char *named = options_property(t->isolate->options, "java.io.tmpdir");
    const Class *cls = release_is(FROM_21) && !exception_pending(t)
                           ? JDK_LOAD(t, "jdk/internal/util/SystemProps")
                           : NULL;
    Object *text = cls && named ? string_new(t, named) : NULL;
    if (cls)
        ref_store(t, native_static(t, cls, "customTmpdir"), text);
}

static void fix_direct_memory(Thread *t)
{
    const Class *vm = JDK_LOAD(t, "jdk/internal/misc/VM");
    if (vm)
        *(int64_t *)native_static(t, vm, "directMemory") =
            (int64_t)t->isolate->options->direct_bytes;
}

static void fix_working_directory(Thread *t)
{
    const Class *file = loader_find_loaded(t, NULL, "java/io/File");
    if (!file || !class_is_initialized(t, file))
        return;
    HANDLE_SCOPE(t);
    Handle directory = handle_new(t, get_static(t, STATIC_PROPERTY_CLASS, "USER_DIR"));
    Object *system = get_static(t, "java/io/File", release_is(IN_17) ? "fs" : "FS");
    if (system)
        JDK_SET_REF(t, system, "userDir", handle_get(directory));
}

/* A warm template has initialised Locale, so the default is chosen again from the isolate's
 * properties. That is not too early: java has also chosen its locale by the time it has read its
 * class path. */
static void fix_locale(Thread *t)
{
    const Class *locale = loader_find_loaded(t, NULL, LOCALE_CLASS);
    if (!locale || !class_is_initialized(t, locale))
        return;
    Object *chosen = call_static(t, LOCALE_CLASS, "initDefault", "()L" LOCALE_CLASS ";").l;
    ref_store(t, native_static(t, locale, "defaultLocale"), chosen);
}

static void fix_class_path(Thread *t)
{
    HANDLE_SCOPE(t);
    Handle loader = handle_new(t, get_static(t, "jdk/internal/loader/ClassLoaders", "APP_LOADER"));
    Object *text = properties_get(t, "java.class.path");
    if (text && !library_string_chars(t, text).length && t->isolate->options->spec.module)
        text = NULL;
    Object *path = call_new(t, CLASS_PATH_CLASS, "(Ljava/lang/String;Z)V", text, false);
    call_virtual(t, handle_get(loader), "setClassPath", "(L" CLASS_PATH_CLASS ";)V", path);
}

/* Installs the process's real signal handlers, for an isolate that owns it. Any other's
 * handlers are only recorded, so it keeps those that the template set. */
static void install_signal_handlers(Thread *t)
{
    const Class *terminator = JDK_LOAD(t, "java/lang/Terminator");
    if (terminator)
        ref_store(t, native_static(t, terminator, "handler"), NULL);
    call_static(t, "java/lang/Terminator", "setup", "()V");
}

/* The order in which Set.of and Map.of iterate differs between runs of java, so that no program
 * comes to rely on it. A template from a cache file would repeat it. */
static void draw_iteration_order(Thread *t)
{
    const Class *cls = JDK_LOAD(t, "java/util/ImmutableCollections");
    if (!cls)
        return;
    uint32_t salt = (uint32_t)((uint64_t)clock_now() * HASH_SPREAD >> 32);
    *(int64_t *)native_static(t, cls, "SALT32L") = salt;
    *(bool *)native_static(t, cls, "REVERSE") = salt % 2 == 0;
}

static void apply_module_options(Thread *t)
{
    const Options *options = t->isolate->options;
    if (!options_property(options, "jdk.module.addopens.0") &&
        !options_property(options, "jdk.module.addexports.0") &&
        !options_property(options, "jdk.module.addreads.0"))
        return;
    call_static(t, MODULE_BOOTSTRAP, "addExtraReads", "(Ljava/lang/ModuleLayer;)V",
                get_static(t, "java/lang/System", "bootLayer"));
    call_static(t, MODULE_BOOTSTRAP, "addExtraExportsAndOpens",
                release_is(UP_TO_21) ? "(Ljava/lang/ModuleLayer;)Z" : "(Ljava/lang/ModuleLayer;)V",
                get_static(t, "java/lang/System", "bootLayer"));
}

bool fix_up(Thread *t)
{
    thread_adopt_object(t, isolate_root(t, ROOT_MAIN_THREAD));
    isolate_set_root(t, ROOT_MAIN_THREAD, NULL);
    if (isolate_is_foreground(t->isolate))
        draw_iteration_order(t);
    if (!properties_install(t))
        return false;
    fix_static_properties(t);
    fix_temporary_folder(t);
    fix_direct_memory(t);
    fix_working_directory(t);
    fix_locale(t);
    fix_class_path(t);
    boot_path_install(t);
    if (isolate_owns_process(t->isolate) && !exception_pending(t))
        install_signal_handlers(t);
    if (isolate_root(t, ROOT_BASE_MODULE))
        apply_module_options(t);
    else if (!boot_modules(t))
        return false;
    boot_patch_check(t);
    call_static(t, "java/lang/System", "initPhase3", "()V");
    return !exception_pending(t);
}
