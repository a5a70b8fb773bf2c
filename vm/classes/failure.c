#include "classes/failure.h"

#include "gc/heap.h"
#include "runtime/class_state.h"
#include "runtime/exception.h"
#include "runtime/known.h"
#include "runtime/strings.h"

/* The list's nodes are Object[]s with these elements. A key is boxed in an int[1]. */
enum { NODE_NEXT, NODE_KEY, NODE_THROWABLE, NODE_LENGTH };

void failure_store(Thread *t, const Class *cls, uint32_t key, Handle throwable)
{
    HANDLE_SCOPE(t);
    Handle boxed = handle_new(t, heap_alloc_primitives(t, 'I', 1));
    Object *node = handle_get(boxed) ? heap_alloc_array(t, known.object_array, NODE_LENGTH) : NULL;
    if (!node) {
        exception_catch(t);
        return;
    }
    *ARRAY_DATA(handle_get(boxed), uint32_t) = key;
    array_set(t, node, NODE_KEY, handle_get(boxed));
    array_set(t, node, NODE_THROWABLE, handle_get(throwable));
    for (Ref *link = &class_state_peek(t, cls)->failures;;) {
        Object *occupant = ref_publish(t, link, node);
        if (occupant == node)
            return;
        link = &ARRAY_DATA(occupant, Ref)[NODE_NEXT];
    }
}

Object *failure_find(const Thread *t, const Class *cls, uint32_t key)
{
    const ClassState *state = class_state_peek(t, cls);
    for (const Object *node = state ? ref_load(t, &state->failures) : NULL; node;
         node = array_get(t, node, NODE_NEXT))
        if (*ARRAY_DATA(array_get(t, node, NODE_KEY), const uint32_t) == key)
            return array_get(t, node, NODE_THROWABLE);
    return NULL;
}

void failure_forget_links(const Thread *t, const Class *cls)
{
    for (Ref *link = &class_state_peek(t, cls)->failures; ref_load(t, link);) {
        Object *node = ref_load(t, link);
        if (*ARRAY_DATA(array_get(t, node, NODE_KEY), const uint32_t) == FAILURE_OF_INIT)
            link = &ARRAY_DATA(node, Ref)[NODE_NEXT];
        else
            ref_store(t, link, array_get(t, node, NODE_NEXT));
    }
}

void failure_remember(Thread *t, const Class *cls, uint32_t key)
{
    if (!exception_is(t, JDK_LINKAGE_ERROR) || !class_state_peek(t, cls))
        return;
    HANDLE_SCOPE(t);
    Handle error = handle_new(t, exception_catch(t));
    if (failure_repeat(t, cls, key))
        return;
    failure_store(t, cls, key, error);
    exception_raise(t, handle_get(error));
}

bool failure_repeat(Thread *t, const Class *cls, uint32_t key)
{
    Object *error = failure_find(t, cls, key);
    if (!error)
        return false;
    const Class *error_class = object_class(error);
    if (error_class->loader_key != LOADER_BOOT) {
        exception_raise(t, error);
        return true;
    }
    HANDLE_SCOPE(t);
    Object *cause = library_throwable_cause(t, error);
    /* As on HotSpot, a call site repeats only the error's class and message, not its cause. */
    Handle rooted_cause = handle_new(t, key & FAILURE_OF_CALL_SITE ? NULL : cause);
    const Object *message = library_throwable_message(t, error);
    bool is_named = !(key & FAILURE_OF_CALL_SITE) && cls->file->tags[key] == CONSTANT_DYNAMIC;
    exception_throw_caused(t, error_class->name, rooted_cause,
                           message    ? string_to_modified_utf8(t, message)
                           : is_named ? constant_member(cls->file, key).name
                                      : NULL);
    return true;
}
