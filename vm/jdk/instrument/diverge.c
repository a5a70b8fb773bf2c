#include "jdk/instrument/diverge.h"

#include <stdlib.h>

#include "base/vector.h"
#include "classes/divergence.h"
#include "classes/metaspace.h"
#include "gc/survey.h"
#include "host/template.h"
#include "interp/compiled.h"
#include "interp/interpreter.h"
#include "jdk/native.h"
#include "runtime/threads/blocking.h"
#include "runtime/threads/stack_meter.h"

enum { RETRY_NS = 50 * 1000 };

bool diverge_pause(Thread *t)
{
    for (;;) {
        safepoint_begin(t);
        if (compiled_can_be_left(t->isolate))
            return true;
        safepoint_end(t);
        if (!thread_sleep(t, thread_wakeups(t), clock_after(RETRY_NS, 1)))
            return false;
    }
}

/* A shared link lets an isolate make an array without loading the class of its elements. On java
 * that class would be loaded, and here it must be before an agent can put another in its place. */
typedef struct {
    const Thread *t;
    const Class **items;
    uint32_t count;
    uint32_t capacity;
} Elements;

static void note_element(void *context, const Object *object)
{
    Elements *unloaded = context;
    const Class *cls = class_element(object_class(object));
    if (!cls->file || class_state_peek(unloaded->t, cls))
        return;
    for (uint32_t i = 0; i < unloaded->count; i++)
        if (unloaded->items[i] == cls)
            return;
    if (VECTOR_RESERVE(unloaded->items, unloaded->capacity, unloaded->count + 1))
        unloaded->items[unloaded->count++] = cls;
}

static void find_elements(Thread *t, void *context)
{
    survey_objects(t, note_element, context);
}

static bool leave_sharing(const Thread *t)
{
    Isolate *isolate = t->isolate;
    if (!divergence_prepare(isolate, &isolate->template->classes) || !compiled_diverge(t))
        return false;
    divergence_begin(isolate);
    EACH_THREAD (thread, isolate) {
        stack_meter_divert(thread);
        interpreter_relink(thread);
    }
    return true;
}

bool diverge_isolate(Thread *t)
{
    if (isolate_has_diverged(t->isolate))
        return true;
    if (!shape_load_classes(t) || !diverge_pause(t))
        return false;
    if (!isolate_has_diverged(t->isolate) && !leave_sharing(t)) {
        safepoint_end(t);
        return metaspace_throw(t);
    }
    Elements unloaded = {.t = t};
    survey_and_resume(t, false, find_elements, &unloaded);
    for (uint32_t i = 0; i < unloaded.count && !exception_pending(t); i++)
        class_state(t, unloaded.items[i]);
    free(unloaded.items);
    return !exception_pending(t);
}
