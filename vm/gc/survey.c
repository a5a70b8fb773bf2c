/* The walks of survey.h. Its pause is heap.c's. */
#include "gc/survey.h"

#include "gc/roots.h"
#include "runtime/isolate.h"

/* What threads have left unused of their allocation buffers is zero, and no class has the id 0. */
static void visit_region(Region region, LiveVisitor *visit, void *context)
{
    for (const char *at = region.start; at < region.top;) {
        const Object *object = (const Object *)at;
        if (object->class_id)
            visit(context, object);
        at += object->class_id ? object_size_as(object, object_class(object)) : OBJECT_ALIGNMENT;
    }
}

void survey_objects(const Thread *t, LiveVisitor *visit, void *context)
{
    const Heap *heap = t->isolate->heap;
    const Region regions[] = {heap->image, heap->old, heap->survivors, heap->eden};
    for (size_t i = 0; i < COUNT_OF(regions); i++)
        visit_region(regions[i], visit, context);
}

typedef struct {
    LiveVisitor *visit;
    void *context;
} LiveWalk;

static void walk_live(Thread *t, void *context)
{
    const LiveWalk *walk = context;
    survey_objects(t, walk->visit, walk->context);
}

void heap_visit_live(Thread *t, LiveVisitor *visit, void *context)
{
    safepoint_begin(t);
    survey_and_resume(t, true, walk_live, &(LiveWalk){visit, context});
}

void survey_handles(Thread *thread, SlotVisitor *visit, void *context)
{
    roots_visit_handles(thread->isolate->heap, thread, visit, context);
}
