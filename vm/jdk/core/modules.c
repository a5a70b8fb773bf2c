/* Modules. The VM keeps only which module each package is in, and whether it is exported to all.
 * The class library keeps every other read and export for reflection, so the VM asks the library
 * about those. */
#include <string.h>

#include "classes/registry.h"
#include "host/template.h"
#include "jdk/core/boot_path.h"
#include "jdk/lang/build.h"
#include "os/lock.h"
#include "runtime/describe.h"
#include "runtime/library.h"

#define MODULE_TYPE "Ljava/lang/Module;"
#define ILLEGAL_STATE_EXCEPTION "java/lang/IllegalStateException"

bool library_module_reads(Thread *t, Object *reader, Object *module)
{
    return call_virtual(t, reader, "canRead", "(" MODULE_TYPE ")Z", module).i;
}

bool library_module_exports(Thread *t, Handle module, const char *package, Handle to)
{
    HANDLE_SCOPE(t);
    Object *name = string_new(t, describe_name(t, package));
    return call_virtual(t, handle_get(module), "isExported", "(Ljava/lang/String;" MODULE_TYPE ")Z",
                        name, handle_get(to))
        .i;
}

static char *package_name(Thread *t, const Object *string)
{
    char *name = string_to_modified_utf8(t, string);
    for (char *dot = name; dot && (dot = strchr(dot, '.'));)
        *dot = '/';
    return name;
}

static Package find_package(const Thread *t, const Object *loader, const char *name)
{
    return registry_find_package(t, loader, name, strlen(name));
}

/* Calls visit for each class that has a state in this isolate, until visit returns false. visit may
 * collect. */
static void visit_classes(Thread *t, bool (*visit)(Thread *t, const Class *cls, void *context),
                          void *context)
{
    Isolate *isolate = t->isolate;
    const ClassList *inherited = isolate->template ? &isolate->template->classes : NULL;
    for (uint32_t i = 0; inherited && i < inherited->count; i++)
        if (!visit(t, class_table[inherited->ids[i]], context))
            return;
    for (uint32_t i = 0;; i++) {
        lock_acquire(&isolate->classes.lock);
        const Class *cls =
            i < isolate->classes.list.count ? class_table[isolate->classes.list.ids[i]] : NULL;
        lock_release(&isolate->classes.lock);
        if (!cls || !visit(t, cls, context))
            return;
    }
}

static bool adopt_mirror(Thread *t, const Class *cls, void *module)
{
    Object *mirror = ref_load(t, &class_state_peek(t, cls)->mirror);
    if (mirror)
        object_set_ref(t, mirror, jdk.mirror_module, module);
    return true;
}

static bool check_package(Thread *t, Handle loader, const char *name, const char *module_name)
{
    Package existing = find_package(t, handle_get(loader), name);
    const char *inside = scratch_printf(t, "%s/", name);
    if (inside && registry_key(t, handle_get(loader)) > LOADER_PLATFORM &&
        library_is_reserved_name(inside))
        exception_throw(
            t, JDK_ILLEGAL_ARGUMENT_EXCEPTION,
            "Class loader (instance of): %s tried to define prohibited package name: %s",
            describe_class(t, object_class(handle_get(loader))), describe_name(t, name));
    else if (existing.entry && strcmp(existing.module_name, module_name) == 0)
        exception_throw(t, ILLEGAL_STATE_EXCEPTION, "Module %s is already defined", module_name);
    else if (existing.entry)
        exception_throw(t, ILLEGAL_STATE_EXCEPTION,
                        "Package %s for module %s is already in another module, %s, defined to the "
                        "class loader",
                        name, module_name, existing.module_name);
    return !exception_pending(t);
}

static void define_module(Thread *t, Handle module, bool is_open, Handle version,
                          UNUSED Handle location, Handle packages)
{
    Handle loader = handle_new(t, object_get_ref(t, handle_get(module), jdk.module_loader));
    const char *module_name =
        string_to_modified_utf8(t, library_module_name(t, handle_get(module)));
    int32_t count = handle_get(packages) ? array_length(handle_get(packages)) : 0;
    const char **names = module_name ? scratch_alloc(t, (size_t)count * sizeof *names) : NULL;
    if (!names || !registry_open(t, loader, module_name))
        return;
    for (int32_t i = 0; i < count; i++)
        if (!(names[i] = package_name(t, array_get(t, handle_get(packages), (size_t)i))) ||
            !check_package(t, loader, names[i], module_name))
            return;

    object_set_ref(t, handle_get(module), jdk.module_version, handle_get(version));
    for (int32_t i = 0; i < count; i++) {
        if (!registry_add_package(t, loader, names[i], module, module_name))
            return;
        if (is_open)
            registry_export_package(t, find_package(t, handle_get(loader), names[i]));
    }
    if (!handle_get(loader) && strcmp(module_name, JDK_BASE_MODULE) == 0) {
        isolate_set_root(t, ROOT_BASE_MODULE, handle_get(module));
        visit_classes(t, adopt_mirror, handle_get(module));
    }
}

static void export_to_all(Thread *t, Handle module, Handle string)
{
    const char *name = package_name(t, handle_get(string));
    const Object *loader = object_get_ref(t, handle_get(module), jdk.module_loader);
    Package package = name ? find_package(t, loader, name) : (Package){0};
    if (package.entry && package.module == handle_get(module))
        registry_export_package(t, package);
}

static void set_boot_unnamed_module(Thread *t, Handle module)
{
    isolate_set_root(t, ROOT_BOOT_UNNAMED_MODULE, handle_get(module));
}

static bool add_boot_package(Thread *t, const Class *cls, void *set)
{
    HANDLE_SCOPE(t);
    bool is_appended =
        isolate_root(t, ROOT_BOOT_PATH) && cls->file && class_package_length(cls->name);
    if (cls->loader_key != LOADER_BOOT || !((cls->traits & CLASS_IN_IMAGE) || is_appended))
        return true;
    Object *name = string_from_utf8(t, cls->name, class_package_length(cls->name));
    call_virtual(t, handle_get(*(Handle *)set), "add", "(Ljava/lang/Object;)Z", name);
    return !exception_pending(t);
}

static Object *get_boot_packages(Thread *t)
{
    Handle set = handle_new(t, call_new(t, "java/util/HashSet", "()V"));
    if (handle_get(set))
        visit_classes(t, add_boot_package, &set);
    Object *empty = exception_pending(t) ? NULL : heap_alloc_refs(t, known.string, 0);
    return call_virtual(t, handle_get(set), "toArray", "([Ljava/lang/Object;)[Ljava/lang/Object;",
                        empty)
        .l;
}

typedef struct {
    const char *package;
    const char *location;
} PackageSearch;

static bool look_for_package(Thread *t, const Class *cls, void *context)
{
    PackageSearch *search = context;
    size_t length = strlen(search->package);
    if (cls->loader_key == LOADER_BOOT && cls->file && !(cls->traits & CLASS_HIDDEN) &&
        class_package_length(cls->name) == length &&
        memcmp(cls->name, search->package, length) == 0)
        search->location = cls->module ? scratch_printf(t, "jrt:/%s", cls->module)
                                       : boot_path_locate(t, cls->name);
    return !search->location && !exception_pending(t);
}

/* A package counts only once one of its classes has been loaded. */
static Object *get_boot_package_location(Thread *t, Handle name)
{
    PackageSearch search = {string_to_modified_utf8(t, handle_get(name)), NULL};
    if (search.package)
        visit_classes(t, look_for_package, &search);
    return search.location ? string_new(t, search.location) : NULL;
}

static const Native natives[] = {
    NATIVE("defineModule0(LZLLL)V", define_module),
    NATIVE("addExportsToAll0(LL)V", export_to_all),
    NATIVE_NOTHING("addReads0(LL)V"),
    NATIVE_NOTHING("addExports0(LLL)V"),
    NATIVE_NOTHING("addExportsToAllUnnamed0(LL)V"),
};

static const Native boot_loader_natives[] = {
    NATIVE("setBootLoaderUnnamedModule0(L)V", set_boot_unnamed_module),
    NATIVE("getSystemPackageNames()L", get_boot_packages),
    NATIVE("getSystemPackageLocation(L)L", get_boot_package_location),
};

const NativeClass module_natives[] = {
    NATIVE_CLASS("java/lang/Module", natives),
    NATIVE_CLASS("jdk/internal/loader/BootLoader", boot_loader_natives),
    {0},
};
