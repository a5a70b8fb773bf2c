#include "jdk/core/boot_path.h"

#include "classes/loader.h"
#include "jdk/native.h"
#include "runtime/describe.h"
#include "runtime/isolate.h"
#include "runtime/library.h"

#define LOADERS_CLASS "jdk/internal/loader/ClassLoaders"
#define CLASS_PATH_CLASS "jdk/internal/loader/URLClassPath"

Handle boot_path_reader(Thread *t)
{
    const Class *loaders = exception_pending(t) ? NULL : JDK_LOAD(t, LOADERS_CLASS);
    return handle_new(t, loaders ? ref_decode(t, *(Ref *)native_static(t, loaders, "BOOT_LOADER"))
                                 : NULL);
}

void boot_path_install(Thread *t)
{
    const char *text = t->isolate->options->boot_path;
    if (!text || exception_pending(t))
        return;
    HANDLE_SCOPE(t);
    Handle loader = boot_path_reader(t);
    Object *path =
        call_new(t, CLASS_PATH_CLASS, "(Ljava/lang/String;Z)V", string_new(t, text), true);
    call_virtual(t, handle_get(loader), "setClassPath", "(L" CLASS_PATH_CLASS ";)V", path);
}

bool boot_path_is_reader(const Object *loader)
{
    return loader && native_class_is(object_class(loader), LOADERS_CLASS "$BootClassLoader");
}

const Class *boot_path_defined(Thread *t, const char *name)
{
    const Class *cls = exception_is_death(t) ? NULL : loader_find_loaded(t, NULL, name);
    if (cls)
        exception_catch(t);
    return cls;
}

const Class *library_load_from_boot_path(Thread *t, const char *name)
{
    HANDLE_SCOPE(t);
    Handle loader = boot_path_reader(t);
    Object *binary_name = handle_get(loader) ? string_new(t, describe_name(t, name)) : NULL;
    if (binary_name)
        call_method(t,
                    class_declared_method(object_class(handle_get(loader))->super,
                                          "findClassOnClassPathOrNull",
                                          "(Ljava/lang/String;)Ljava/lang/Class;"),
                    (Value[]){{.l = handle_get(loader)}, {.l = binary_name}});
    return boot_path_defined(t, name);
}
