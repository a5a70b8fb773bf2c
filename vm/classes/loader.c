#include "classes/loader.h"

#include <string.h>

#include "classes/array_class.h"
#include "classes/define.h"
#include "classes/method_area.h"
#include "classes/registry.h"
#include "classfile/descriptor.h"
#include "runtime/class_state.h"
#include "runtime/exception.h"
#include "runtime/isolate.h"
#include "runtime/known.h"
#include "runtime/library.h"
#include "runtime/library_snapshots.h"
#include "runtime/strings.h"
#include "runtime/timing/timeline.h"

enum { MAX_DIMENSIONS = 255 };

bool loader_check_name(Thread *t, Handle binary_name, const char *error_class)
{
    if (string_fits_name(t, handle_get(binary_name)))
        return true;
    char start[980]; /* As much of the name as HotSpot's message shows. */
    string_copy_utf8(t, handle_get(binary_name), start, sizeof start);
    for (char *dot = start; (dot = strchr(dot, '.'));)
        *dot = '/';
    exception_throw(t, error_class, "Class name exceeds maximum length of %d: %s", MAX_NAME_BYTES,
                    start);
    return false;
}

/* The bootstrap loader sees the packages of its modules. Early in the boot, before any module is
 * defined, it sees java.base. */
static ImageResource find_boot_resource(const Thread *t, const char *name)
{
    if (!isolate_root(t, ROOT_BASE_MODULE))
        return image_find_class(JDK_BASE_MODULE, name);
    Package package = registry_find_package(t, NULL, name, class_package_length(name));
    return package.entry ? image_find_class(package.module_name, name) : (ImageResource){0};
}

static const Class *find_listed(const Thread *t, const Object *loader, const char *name)
{
    const Class *cls = registry_find_class(t, loader, name);
    return cls && !(cls->traits & CLASS_HIDDEN) ? cls : NULL;
}

static const Class *find_adopted(const Thread *t, const ImageResource *resource)
{
    const Class *cls = method_area_peek(resource);
    const ClassState *state =
        cls && cls->loader_key == LOADER_BOOT ? class_state_peek(t, cls) : NULL;
    /* Until it counts as loaded, another thread may yet define an agent's class in its place. */
    return state && state->status != STATUS_UNDEFINED ? cls : NULL;
}

const Class *loader_find_loaded(Thread *t, const Object *loader, const char *name)
{
    ImageResource resource = loader ? (ImageResource){0} : find_boot_resource(t, name);
    const Class *cls = resource.bytes.data ? find_adopted(t, &resource) : NULL;
    return cls ? cls : find_listed(t, loader, name);
}

const Class *loader_find_in_image(Thread *t, const char *name)
{
    const Class *cls = loader_find_loaded(t, NULL, name);
    if (cls)
        return cls;
    ImageResource resource = find_boot_resource(t, name);
    return resource.bytes.data ? define_boot_class(t, name, &resource) : NULL;
}

const Class *loader_find_boot(Thread *t, const char *name)
{
    const Class *cls = loader_find_in_image(t, name);
    if (cls || exception_pending(t) || !isolate_root(t, ROOT_BASE_MODULE) ||
        !define_check_circularity(t, LOADER_BOOT, name))
        return cls;
    Package package = registry_find_package(t, NULL, name, class_package_length(name));
    if (package.entry)
        return library_load_from_patch(t, package.module_name, name);
    cls = t->isolate->options->spec.snapshot.is_wanted ? library_load_snapshot_api(t, name) : NULL;
    if (cls || exception_pending(t))
        return cls;
    return isolate_root(t, ROOT_BOOT_PATH) ? library_load_from_boot_path(t, name) : NULL;
}

/* A request that this thread has put to a loader, and that is still unanswered. */
struct Asking {
    const Asking *outer;
    Handle loader;
    const char *name;
};

static Object *call_loader(Thread *t, Handle loader, const char *name, bool is_parallel)
{
    for (const Asking *other = t->loading.asking; other && !is_parallel; other = other->outer) {
        if (handle_get(other->loader) == handle_get(loader) && strcmp(other->name, name) == 0) {
            exception_throw(t, JDK_CLASS_CIRCULARITY_ERROR, "%s", name);
            return NULL;
        }
    }
    Asking asking = {t->loading.asking, loader, name};
    t->loading.asking = &asking;
    Object *mirror = library_load_class(t, loader, name);
    t->loading.asking = asking.outer;
    return mirror;
}

/* A loader that is not parallel-capable is locked while it is asked, as HotSpot does. */
static const Class *ask_loader(Thread *t, Handle loader, const char *name)
{
    bool must_lock = !library_is_parallel_capable(t, handle_get(loader));
    if (!registry_open(t, loader, name) ||
        !define_check_circularity(t, registry_key(t, handle_get(loader)), name) ||
        (must_lock && !monitor_enter(t, handle_get(loader))))
        return NULL;
    const Class *cls = must_lock ? find_listed(t, handle_get(loader), name) : NULL;
    if (!cls) {
        LoadRequests outer = timeline_request_begin(t, name);
        Handle mirror = handle_new(t, call_loader(t, loader, name, !must_lock));
        timeline_request_end(t, &outer);
        cls = handle_get(mirror) ? mirror_class(handle_get(mirror)) : NULL;
        bool is_right =
            cls && cls->file && !(cls->traits & CLASS_HIDDEN) && !strcmp(cls->name, name);
        cls = is_right ? registry_add_class(t, loader, cls) : NULL;
    }
    if (must_lock && !exception_is_death(t))
        monitor_exit(t, handle_get(loader));
    return cls;
}

/* find and find_array return NULL with nothing pending if the loader has no answer. */
static const Class *find(Thread *t, Handle loader, const char *name);

static const Class *find_array(Thread *t, Handle loader, const char *name)
{
    size_t dimensions = strspn(name, "[");
    const char *element = name + dimensions;
    size_t length = strlen(element);
    const Class *cls = NULL;
    if (dimensions > MAX_DIMENSIONS)
        return NULL;
    if (length == 1 && *element != 'V') {
        cls = primitive_class(*element);
    } else if (length > 2 && *element == 'L' && element[1] != '[' && element[length - 1] == ';') {
        element = scratch_printf(t, "%.*s", (int)length - 2, element + 1);
        cls = element ? find(t, loader, element) : NULL;
    }
    while (cls && dimensions--)
        cls = array_class_of(t, cls);
    return cls;
}

static const Class *find(Thread *t, Handle loader, const char *name)
{
    HANDLE_SCOPE(t);
    loader = handle_new(t, library_resolving_loader(t, handle_get(loader)));
    if (*name == '[')
        return find_array(t, loader, name);
    if (!handle_get(loader))
        return loader_find_boot(t, name);
    const Class *cls = find_listed(t, handle_get(loader), name);
    return cls ? cls : ask_loader(t, loader, name);
}

const Class *loader_load(Thread *t, Handle loader, const char *name)
{
    const Class *cls = find(t, loader, name);
    if (!cls)
        exception_throw(t, JDK_CLASS_NOT_FOUND_EXCEPTION, "%s", name);
    return cls;
}

const Class *loader_require(Thread *t, Handle loader, const char *name)
{
    const Class *cls = find(t, loader, name);
    if (!cls && (!exception_pending(t) || exception_is(t, JDK_CLASS_NOT_FOUND_EXCEPTION))) {
        HANDLE_SCOPE(t);
        exception_throw_caused(t, JDK_NO_CLASS_DEF_FOUND_ERROR, handle_new(t, exception_catch(t)),
                               name);
    }
    return cls;
}

const Class *loader_load_for(Thread *t, const Class *from, const char *name)
{
    HANDLE_SCOPE(t);
    const Class *cls = loader_require(t, handle_new(t, class_loader(t, from)), name);
    return cls && library_check_package_access(t, from, class_element(cls)) ? cls : NULL;
}

const Class *loader_load_type(Thread *t, const Class *from, const char *type)
{
    if (descriptor_kind(type) != 'L')
        return primitive_class(*type);
    HANDLE_SCOPE(t);
    int wrapping = *type == 'L';
    int length = (int)(descriptor_next(type) - type) - 2 * wrapping;
    const char *name = scratch_printf(t, "%.*s", length, type + wrapping);
    return name ? loader_load_for(t, from, name) : NULL;
}

const Class *loader_load_boot(Thread *t, const char *name)
{
    HANDLE_SCOPE(t);
    return loader_require(t, handle_new(t, NULL), name);
}
