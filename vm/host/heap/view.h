/* view.h: a heap's classes and roots, as someone who looks for a leak thinks of them.
 *
 * All of this is for the body of a survey; see gc/survey.h. */
#ifndef VM_HOST_HEAP_VIEW_H
#define VM_HOST_HEAP_VIEW_H

#include "runtime/class_state.h"
#include "runtime/known.h"

static inline bool view_is_state(const Object *object)
{
    return object->class_id == known.class_state->id;
}

/* The class or array class whose state or mirror this is. NULL for any other object, which includes
 * those of primitive types, and those that have lost a race to be the class's own. */
const Class *view_class_of(const Thread *t, const Object *object);

/* Visits each class that has a state, the template's too. */
typedef void ClassVisitor(void *context, const Class *cls);
void view_visit_classes(const Thread *t, ClassVisitor *visit, void *context);

/* Whether the class lasts as long as the isolate, however it is used. */
bool view_is_permanent(const Thread *t, const Class *cls);

typedef enum {
    HELD_AS_CLASS,  /* The state of a permanent class. */
    HELD_AS_THREAD, /* These four have a thread. */
    HELD_BY_FRAME,
    HELD_AS_MONITOR,
    HELD_BY_HANDLE,
    HELD_BY_JNI,
    HELD_BY_VM,
} RootKind;

typedef struct {
    RootKind kind;
    Ref ref;              /* Never null. */
    const Thread *thread; /* If it is set, it has a java.lang.Thread. */
    const Method *method; /* The frame's. */
    uint32_t depth;       /* How many frames lie inside that one. */
} HeapRoot;

/* Visits the classes first. An object may come more than once. */
typedef void RootVisitor(void *context, const HeapRoot *root);
void view_visit_roots(const Thread *t, RootVisitor *visit, void *context);

/* Whoever looks at a heap. */
typedef struct {
    const Thread *thread;
    const _Atomic bool *is_abandoned; /* Or NULL. */
} Onlooker;

/* Whether to give up, because the isolate is being killed or nobody waits for the result. Needs no
 * pause. */
bool view_must_stop(const Onlooker *onlooker);

#endif
