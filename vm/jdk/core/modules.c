/* Modules. The VM keeps only which module each package is in, and whether it is exported to all.
 * The class library keeps every other read and export for reflection, so the VM asks the library
 * about those, unless it has kept a grant. */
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

/* ---- Grants ----
 *
 * An agent may put advice in the very code with which the library would answer, so the reads and
 * exports that advice needs must be known without it. They are those to all unnamed modules, and
 * those made once there is an agent. A grant is listed by whichever of its modules may be unloaded,
 * so that it keeps no loader alive. One between two such modules is left to the library. */

/* An Object[]. TO is null for all unnamed modules, and PACKAGE is null for a read. */
enum { GRANT_NEXT, GRANT_FROM, GRANT_TO, GRANT_PACKAGE, GRANT_LENGTH };

static bool is_permanent(const Thread *t, const Object *module)
{
    const Object *loader = object_get_ref(t, module, jdk.module_loader);
    return !loader || library_loader_key(loader) < LOADER_FIRST_CUSTOM;
}

static void add_exports(Thread *t, Handle from, Handle package, Handle to)
{
    if (handle_get(to) && !isolate_root(t, ROOT_AGENTS))
        return;
    Handle holder = !handle_get(to) || is_permanent(t, handle_get(to)) ? from : to;
    if (holder.slot == to.slot && !is_permanent(t, handle_get(from)))
        return;
    Object *grant = heap_alloc_array(t, known.object_array, GRANT_LENGTH);
    if (!grant)
        return;
    array_set(t, grant, GRANT_FROM, handle_get(from));
    array_set(t, grant, GRANT_TO, handle_get(to));
    array_set(t, grant, GRANT_PACKAGE, handle_get(package));
    Object *last = ref_publish(t, &FIELD(handle_get(holder), Ref, jdk.module_grants), grant);
    while (last != grant)
        last = ref_publish(t, &ARRAY_DATA(last, Ref)[GRANT_NEXT], grant);
}

static void add_exports_to_unnamed(Thread *t, Handle from, Handle package)
{
    add_exports(t, from, package, handle_new(t, NULL));
}

static void add_reads(Thread *t, Handle from, Handle to)
{
    add_exports(t, from, handle_new(t, NULL), to);
}

static bool is_about(Thread *t, const Object *grant, const char *package)
{
    const Object *string = array_get(t, grant, GRANT_PACKAGE);
    if (!string || !package)
        return !string && !package;
    const char *name = string_to_modified_utf8(t, string);
    return name && strcmp(name, package) == 0;
}

static bool is_granted(Thread *t, const Object *from, const char *package, const Object *to)
{
    const Object *holders[] = {from, to};
    for (size_t i = 0; i < COUNT_OF(holders); i++)
        for (const Object *grant = object_get_ref(t, holders[i], jdk.module_grants); grant;
             grant = array_get(t, grant, GRANT_NEXT)) {
            const Object *grantee = array_get(t, grant, GRANT_TO);
            if (array_get(t, grant, GRANT_FROM) == from &&
                (grantee ? grantee == to : !library_module_name(t, to)) &&
                is_about(t, grant, package))
                return true;
            if (exception_pending(t))
                return false;
        }
    return false;
}

bool library_module_reads(Thread *t, Object *reader, Object *module)
{
    return is_granted(t, reader, NULL, module) ||
           call_virtual(t, reader, "canRead", "(" MODULE_TYPE ")Z", module).i;
}

bool library_module_exports(Thread *t, Handle module, const char *package, Handle to)
{
    HANDLE_SCOPE(t);
    const char *dotted = describe_name(t, package);
    if (is_granted(t, handle_get(module), dotted, handle_get(to)))
        return true;
    Object *name = string_new(t, dotted);
    return call_virtual(t, handle_get(module), "isExported", "(Ljava/lang/String;" MODULE_TYPE ")Z",
                        name, handle_get(to))
        .i;
}

/* ---- Packages ---- */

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
    NATIVE("addReads0(LL)V", add_reads),
    NATIVE("addExports0(LLL)V", add_exports),
    NATIVE("addExportsToAllUnnamed0(LL)V", add_exports_to_unnamed),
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
