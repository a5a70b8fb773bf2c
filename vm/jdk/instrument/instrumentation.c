/* The natives of java.lang.instrument. Each takes the token of its agent; see agents.h. */
#include "classes/registry.h"
#include "host/heap/view.h"
#include "jdk/core/boot_path.h"
#include "jdk/instrument/agents.h"
#include "jdk/instrument/diverge.h"
#include "jdk/instrument/redefine.h"
#include "jdk/lang/arraycopy.h"
#include "jdk/lang/build.h"
#include "os/lock.h"
#include "runtime/isolate.h"

/* ---- Transformers ---- */

static void set_active(Thread *t, int64_t token, bool can_retransform, bool is_active)
{
    if (is_active && !diverge_isolate(t))
        return;
    Object *agent = agents_find(t, token);
    array_set(t, agent, AGENT_IS_ACTIVE + can_retransform, is_active ? agent : NULL);
}

static void set_has_transformers(Thread *t, UNUSED Handle self, int64_t token, bool has)
{
    set_active(t, token, false, has);
}

static void set_has_retransformers(Thread *t, UNUSED Handle self, int64_t token, bool has)
{
    set_active(t, token, true, has);
}

static void set_prefixes(Thread *t, UNUSED Handle self, int64_t token, Handle prefixes,
                         bool can_retransform)
{
    array_set(t, agents_find(t, token), AGENT_PREFIXES + can_retransform, handle_get(prefixes));
}

/* ---- Changing classes ---- */

static bool is_modifiable(UNUSED Thread *t, UNUSED Handle self, UNUSED int64_t token, Handle mirror)
{
    return redefine_accepts(mirror_class(handle_get(mirror)));
}

static bool can_retransform(UNUSED Thread *t, UNUSED Handle self, int64_t token)
{
    return agents_can_retransform(token);
}

/* The array is copied, since the program may change it meanwhile. */
static void retransform(Thread *t, UNUSED Handle self, UNUSED int64_t token, Handle mirrors)
{
    Handle copy = handle_new(t, exception_require(t, mirrors) ? array_clone(t, mirrors) : NULL);
    if (handle_get(copy))
        redefine_classes(t, copy, handle_new(t, NULL));
}

static void redefine(Thread *t, UNUSED Handle self, UNUSED int64_t token, Handle definitions)
{
    int32_t count = array_length(handle_get(definitions));
    Handle mirrors = build_array(t, known.mirror, count);
    Handle files = build_array(t, handle_get(mirrors) ? known.object : NULL, count);
    Handle each = handle_new(t, NULL);
    for (size_t i = 0; i < (size_t)count && !exception_pending(t); i++) {
        handle_set(each, array_get(t, handle_get(definitions), i));
        build_element(
            t, mirrors, i,
            call_virtual(t, handle_get(each), "getDefinitionClass", "()L" JDK_CLASS ";").l);
        build_element(t, files, i,
                      call_virtual(t, handle_get(each), "getDefinitionClassFile", "()[B").l);
    }
    if (!exception_pending(t))
        redefine_classes(t, mirrors, files);
}

/* ---- Listing classes ---- */

typedef struct {
    const Thread *t;
    Handle loader; /* Its slot is NULL to list all classes. */
    Handle states; /* Takes as many of them as it has room for. */
    int32_t count;
} Listing;

static bool has_initiated(const Thread *t, const Object *loader, const Class *cls)
{
    const Class *element = class_element(cls);
    if (class_is_primitive(element) || (element->traits & CLASS_HIDDEN))
        return class_is_primitive(element);
    return loader ? registry_find_class(t, loader, element->name) == element
                  : element->loader_key == LOADER_BOOT;
}

static void list_class(void *context, const Class *cls)
{
    Listing *listing = context;
    const Thread *t = listing->t;
    ClassState *state = class_state_peek(t, cls);
    if (class_is_primitive(cls) || state->status == STATUS_UNDEFINED ||
        (listing->loader.slot && !has_initiated(t, handle_get(listing->loader), cls)))
        return;
    if (listing->count < array_length(handle_get(listing->states)))
        array_set(t, handle_get(listing->states), (size_t)listing->count, &state->header);
    listing->count++;
}

/* The states keep the classes loaded while mirrors are made for them. */
static Object *list_classes(Thread *t, Handle loader)
{
    Listing listing = {t, loader, .states = handle_new(t, NULL)};
    do {
        handle_set(listing.states, heap_alloc_refs(t, known.object, 2 * (int64_t)listing.count));
        if (!handle_get(listing.states))
            return NULL;
        listing.count = 0;
        lock_acquire(&t->isolate->classes.lock);
        view_visit_classes(t, list_class, &listing);
        lock_release(&t->isolate->classes.lock);
    } while (listing.count > array_length(handle_get(listing.states)));

    Handle mirrors = build_array(t, known.mirror, listing.count);
    for (size_t i = 0; i < (size_t)listing.count && !exception_pending(t); i++) {
        const ClassState *state = (ClassState *)array_get(t, handle_get(listing.states), i);
        build_element(t, mirrors, i, class_mirror(t, class_table[state->class_id]));
    }
    return handle_get(mirrors);
}

static Object *get_all_classes(Thread *t)
{
    return list_classes(t, (Handle){NULL});
}

static Object *get_initiated_classes(Thread *t, UNUSED Handle self, UNUSED int64_t token,
                                     Handle loader)
{
    return list_classes(t, loader);
}

/* ---- The rest ---- */

static int64_t get_object_size(UNUSED Thread *t, UNUSED Handle self, UNUSED int64_t token,
                               Handle object)
{
    return (int64_t)heap_object_size(handle_get(object));
}

static void append_to_search(Thread *t, UNUSED Handle self, UNUSED int64_t token, Handle jar,
                             bool is_for_boot)
{
    const char *path = exception_require(t, jar) ? string_to_utf8(t, handle_get(jar), NULL) : NULL;
    if (path && !is_for_boot)
        agents_extend_class_path(t, jar);
    else if (path && !boot_path_append(t, path, false))
        exception_throw(t, JDK_ILLEGAL_ARGUMENT_EXCEPTION, "%s cannot be read as a jar", path);
}

static Object *get_jar(Thread *t, UNUSED Handle self, int64_t token)
{
    return array_get(t, agents_find(t, token), AGENT_JAR);
}

static void load_agent(Thread *t, Handle jar)
{
    const char *path = exception_require(t, jar) ? string_to_utf8(t, handle_get(jar), NULL) : NULL;
    if (path)
        agents_start_from_launcher(t, path);
}

static const Native natives[] = {
    NATIVE("setHasTransformers(JZ)V", set_has_transformers),
    NATIVE("setHasRetransformableTransformers(JZ)V", set_has_retransformers),
    NATIVE("setNativeMethodPrefixes(JLZ)V", set_prefixes),
    NATIVE("isModifiableClass0(JL)Z", is_modifiable),
    NATIVE("isRetransformClassesSupported0(J)Z", can_retransform),
    NATIVE("retransformClasses0(JL)V", retransform),
    NATIVE("redefineClasses0(JL)V", redefine),
    NATIVE("getAllLoadedClasses0(J)L", get_all_classes),
    NATIVE("getInitiatedClasses0(JL)L", get_initiated_classes),
    NATIVE("getObjectSize0(JL)J", get_object_size),
    NATIVE("appendToClassLoaderSearch0(JLZ)V", append_to_search),
    NATIVE("loadAgent0(L)V", load_agent),
    NATIVE("jarFile(J)L", get_jar),
};

const NativeClass instrumentation_natives[] = {
    NATIVE_CLASS(INSTRUMENTATION_CLASS, natives),
    {0},
};
