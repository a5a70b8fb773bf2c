#include "classes/state.h"

#include "base/vector.h"
#include "classes/divergence.h"
#include "classes/loader.h"
#include "classes/metaspace.h"
#include "gc/commit.h"
#include "gc/heap.h"
#include "os/lock.h"
#include "runtime/exception.h"
#include "runtime/isolate.h"
#include "runtime/known.h"
#include "runtime/library_objects.h"

ClassState *class_state_new(Thread *t, const Class *cls)
{
    ClassState *state = (ClassState *)heap_alloc_old(t, known.class_state->id, cls->state_size);
    if (state) {
        state->size = cls->state_size;
        state->ref_count = cls->state_ref_count;
        state->class_id = cls->id;
    }
    return state;
}

ClassState *class_state_install(Thread *t, ClassState *state)
{
    Isolate *isolate = t->isolate;
    ClassList *list = &isolate->classes.list;
    Ref *slot = class_state_slot(t->heap_base, state->class_id);

    lock_acquire(&isolate->classes.lock);
    if (!*slot && commit_class_states(isolate->heap, state->class_id) &&
        divergence_admit(isolate, class_table[state->class_id]) &&
        VECTOR_RESERVE(list->ids, list->capacity, list->count + 1)) {
        list->ids[list->count++] = state->class_id;
        __atomic_store_n(slot, ref_encode(t, state), __ATOMIC_RELEASE);
    }
    state = (ClassState *)ref_decode(t, *slot);
    lock_release(&isolate->classes.lock);

    if (!state)
        metaspace_throw(t);
    return state;
}

/* For an array or a primitive type, which need no loading, linking or initialisation. Returns the
 * state that the table holds, as class_state_install does. */
static ClassState *install_synthetic(Thread *t, const Class *cls, ClassState *state)
{
    state->status = STATUS_INITIALIZED;
    if (!class_is_array(cls))
        return class_state_install(t, state);

    ClassState *component = class_state_peek(t, cls->component);
    ref_store(t, &state->element, component);
    ref_store(t, &state->loader, ref_decode(t, component->loader));
    ref_store(t, &state->module, ref_decode(t, component->module));
    state = class_state_install(t, state);
    if (state && cls->owner_id)
        ref_store(t, &component->array, state);
    return state;
}

/* Recurses once for each dimension, of which there are at most 255. */
static ClassState *make_synthetic_state(Thread *t, const Class *cls)
{
    size_t bytes = class_is_deep_array(cls) ? space_used(cls->space) : 0;
    if ((class_is_array(cls) && !class_state(t, cls->component)) || !metaspace_take(t, bytes))
        return NULL;
    ClassState *own = class_state_new(t, cls);
    if (own)
        own->metaspace_bytes = (uint32_t)bytes;
    ClassState *state = own ? install_synthetic(t, cls, own) : NULL;
    if (!state || state != own)
        metaspace_give_back(t->isolate, bytes);
    else if (class_is_deep_array(cls))
        class_retain(cls);
    return state;
}

ClassState *class_state(Thread *t, const Class *cls)
{
    ClassState *state = class_state_peek(t, cls);
    if (state)
        return state;
    if (!cls->file)
        return make_synthetic_state(t, cls);
    /* The class is in java.base, whose links are shared: another isolate resolved the link that led
     * here, and this isolate has yet to load the class. */
    const Class *loaded = loader_load_boot(t, cls->name);
    if (loaded && loaded != cls)
        exception_throw(t, JDK_LINKAGE_ERROR,
                        "an agent has changed %s while it was being linked to", cls->name);
    return loaded == cls ? class_state_peek(t, cls) : NULL;
}

Object *class_state_make_mirror(Thread *t, ClassState *state)
{
    HANDLE_SCOPE(t);
    const Class *cls = class_table[state->class_id];
    Handle rooted = handle_new(t, &state->header);
    Handle component = handle_new(t, cls->component ? class_mirror(t, cls->component) : NULL);
    if (cls->component && !handle_get(component))
        return NULL;
    Object *mirror = heap_alloc(t, known.mirror);
    if (!mirror)
        return NULL;

    state = (ClassState *)handle_get(rooted);
    FIELD(mirror, uint32_t, known.mirror_id) = cls->id;
    object_set_ref(t, mirror, known.mirror_state, &state->header);
    library_fill_mirror(t, mirror, ref_decode(t, state->loader),
                        state->module ? ref_decode(t, state->module)
                                      : isolate_root(t, ROOT_BASE_MODULE),
                        handle_get(component));
    return ref_publish(t, &state->mirror, mirror);
}

Object *class_mirror(Thread *t, const Class *cls)
{
    ClassState *state = class_state(t, cls);
    if (!state)
        return NULL;
    Object *mirror = ref_load(t, &state->mirror);
    return mirror ? mirror : class_state_make_mirror(t, state);
}
