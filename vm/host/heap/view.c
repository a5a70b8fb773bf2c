#include "host/heap/view.h"

#include "gc/survey.h"
#include "host/template.h"
#include "os/lock.h"
#include "runtime/frames.h"
#include "runtime/library.h"

static Ref state_of(const Thread *t, uint32_t class_id)
{
    return *class_state_slot(t->heap_base, class_id);
}

/* A state that was never installed may name a class that is gone, so the table is asked first. */
const Class *view_class_of(const Thread *t, const Object *object)
{
    bool is_mirror = object->class_id == known.mirror->id;
    const Object *half = is_mirror ? object_get_ref(t, object, known.mirror_state) : object;
    if (!half || !view_is_state(half))
        return NULL;
    const ClassState *state = (const ClassState *)half;
    if (state_of(t, state->class_id) != ref_encode(t, state) ||
        (is_mirror && state->mirror != ref_encode(t, object)))
        return NULL;
    const Class *cls = class_table[state->class_id];
    return class_is_primitive(cls) || cls->original ? NULL : cls;
}

void view_visit_classes(const Thread *t, ClassVisitor *visit, void *context)
{
    const ClassList *lists[] = {&t->isolate->template->classes, &t->isolate->classes.list};
    for (size_t i = 0; i < COUNT_OF(lists); i++)
        for (uint32_t k = 0; k < lists[i]->count; k++)
            if (!class_table[lists[i]->ids[k]]->original)
                visit(context, class_table[lists[i]->ids[k]]);
}

/* To the collector, the classes of the three built-in loaders are held by those, which never die.
 * As roots of their own they have paths that start at their static fields. */
bool view_is_permanent(const Thread *t, const Class *cls)
{
    if (!cls->owner_id || t->isolate->options->keeps_classes)
        return true;
    const Class *owner = class_table[cls->owner_id];
    bool is_listed = owner->file && !(owner->traits & CLASS_HIDDEN);
    return (is_listed && owner->loader_key < LOADER_FIRST_CUSTOM) ||
           state_of(t, owner->id) < heap_image_end(t);
}

typedef struct {
    const Thread *t;
    RootVisitor *visit;
    void *context;
    HeapRoot root; /* What the next one is like. */
} RootWalk;

static void report(RootWalk *walk, Ref ref)
{
    HeapRoot root = walk->root;
    if (root.thread && !root.thread->object)
        root = (HeapRoot){.kind = HELD_BY_VM};
    root.ref = ref;
    if (ref)
        walk->visit(walk->context, &root);
}

/* NOLINTNEXTLINE(readability-non-const-parameter): the collector's visitors write. */
static void report_slot(void *walk, Ref *slot)
{
    report(walk, *slot);
}

static void report_if_permanent(void *context, const Class *cls)
{
    RootWalk *walk = context;
    if (view_is_permanent(walk->t, cls))
        report(walk, state_of(walk->t, cls->id));
}

static void report_thread(RootWalk *walk, Thread *thread)
{
    walk->root = (HeapRoot){HELD_AS_THREAD, .thread = thread};
    report(walk, ref_encode(walk->t, thread->object));
    walk->root.kind = HELD_BY_FRAME;
    for (FrameIterator it = frames_until(thread, NULL); frames_next(&it); walk->root.depth++) {
        walk->root.method = it.method;
        frames_visit_own_refs(thread, &it, report_slot, walk);
        if (it.method->holder->original || !view_is_permanent(walk->t, it.method->holder))
            report(walk, state_of(walk->t, it.method->holder_id));
    }
    walk->root = (HeapRoot){HELD_AS_MONITOR, .thread = thread};
    for (uint32_t i = 0; i < thread->stack.lock_count; i++)
        report(walk, thread->stack.locks[i].object);
    walk->root.kind = HELD_BY_HANDLE;
    survey_handles(thread, report_slot, walk);
}

void view_visit_roots(const Thread *t, RootVisitor *visit, void *context)
{
    RootWalk walk = {t, visit, context, {.kind = HELD_AS_CLASS}};
    view_visit_classes(t, report_if_permanent, &walk);
    EACH_THREAD (thread, t->isolate)
        report_thread(&walk, thread);
    walk.root = (HeapRoot){.kind = HELD_BY_JNI};
    library_visit_native_roots(t->isolate, report_slot, &walk);
    walk.root.kind = HELD_BY_VM;
    for (size_t i = 0; i < ROOT_COUNT; i++)
        report(&walk, t->isolate->roots[i]);
}

bool view_must_stop(const Onlooker *onlooker)
{
    if (onlooker->is_abandoned && *onlooker->is_abandoned)
        return true;
    const Thread *t = onlooker->thread;
    lock_acquire(&t->isolate->threads.lock);
    bool is_dying = t->isolate->life.is_dying;
    lock_release(&t->isolate->threads.lock);
    return is_dying;
}
