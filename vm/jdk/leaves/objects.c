/* Leaves for the small natives of java.lang that programs call most. */
#include "jdk/leaves/leaves.h"
#include "jdk/shape.h"
#include "os/clock.h"
#include "runtime/isolate.h"
#include "runtime/threads/monitor.h"

#define OBJECT "L" JDK_OBJECT ";"
#define CLASS "L" JDK_CLASS ";"

static int64_t identity_hash(Thread *t, Ref object)
{
    return object ? object_identity_hash(t, leaf_object(t, object)) : 0;
}

/* The copy is a young object, so no cards need marking. */
static int64_t clone_object(Thread *t, Ref self)
{
    const Object *original = leaf_object(t, self);
    const Class *cls = object_class(original);
    bool is_plain = cls->layout == LAYOUT_INSTANCE &&
                    (cls->traits & (CLASS_CLONEABLE | CLASS_FINALIZABLE)) == CLASS_CLONEABLE;
    if (!is_plain && !class_is_array(cls))
        return LEAF_DECLINED;
    size_t size = is_plain ? cls->instance_size : array_size(cls, array_length(original));
    Object *copy = heap_try_alloc(t, cls->id, size);
    if (!copy)
        return LEAF_DECLINED;
    for (size_t at = sizeof *copy; at < size; at += sizeof(uint64_t))
        FIELD(copy, uint64_t, at) = FIELD(original, const volatile uint64_t, at);
    return ref_encode(t, copy);
}

static int64_t holds_lock(Thread *t, Ref object)
{
    return object ? monitor_is_held(t, leaf_object(t, object)) : LEAF_DECLINED;
}

static int64_t nano_time(Thread *t)
{
    return isolate_nano_time(t->isolate);
}

static int64_t current_time_millis(void)
{
    return clock_read(CLOCK_REALTIME) / NS_PER_MS;
}

static int64_t refers_to(Thread *t, Ref self, Ref object)
{
    return FIELD(leaf_object(t, self), const volatile Ref, known.reference_referent) == object;
}

static int64_t length_of(Thread *t, Ref array)
{
    return array && class_is_array(object_class(leaf_object(t, array))) ? leaf_length(t, array)
                                                                        : LEAF_DECLINED;
}

static const Class *class_of(const Thread *t, Ref mirror)
{
    return mirror_class(leaf_object(t, mirror));
}

static int64_t is_instance(Thread *t, Ref self, Ref object)
{
    return object && object_is_instance(leaf_object(t, object), class_of(t, self));
}

static int64_t is_assignable_from(Thread *t, Ref self, Ref other)
{
    return other ? class_is_subtype(class_of(t, other), class_of(t, self)) : LEAF_DECLINED;
}

static int64_t is_array(Thread *t, Ref self)
{
    return class_is_array(class_of(t, self));
}

static int64_t is_primitive(Thread *t, Ref self)
{
    return class_is_primitive(class_of(t, self));
}

static int64_t is_interface(Thread *t, Ref self)
{
    return class_is_interface(class_of(t, self));
}

static int64_t is_hidden(Thread *t, Ref self)
{
    const Class *cls = class_of(t, self);
    return cls->file && (cls->traits & CLASS_HIDDEN);
}

static int64_t get_superclass(Thread *t, Ref self)
{
    const Class *cls = class_of(t, self);
    if (class_is_interface(cls) || class_is_primitive(cls) || !cls->super)
        return 0;
    const ClassState *state = class_state_peek(t, cls->super);
    Ref mirror = state ? __atomic_load_n(&state->mirror, __ATOMIC_ACQUIRE) : 0;
    return mirror ? mirror : LEAF_DECLINED;
}

/* See first_free_id in jdk/core/threads.c. */
static int64_t next_thread_id(Thread *t)
{
    ClassState *state = class_state_peek(t, jdk.thread_ids);
    return FIELD(state, _Atomic int64_t, jdk.thread_next_id)++;
}

static const LeafMethod object_methods[] = {
    LEAF("hashCode()I", identity_hash, LEAF_TOTAL),
    LEAF("clone()" OBJECT, clone_object, LEAF_WRITES),
};

static const LeafMethod system_methods[] = {
    LEAF("identityHashCode(" OBJECT ")I", identity_hash, LEAF_TOTAL),
    LEAF("nanoTime()J", nano_time, LEAF_TOTAL),
    LEAF("currentTimeMillis()J", current_time_millis, LEAF_TOTAL),
};

static const LeafMethod class_methods[] = {
    LEAF("isInstance(" OBJECT ")Z", is_instance, LEAF_TOTAL),
    LEAF("isAssignableFrom(" CLASS ")Z", is_assignable_from, LEAF_READS),
    LEAF("isArray()Z", is_array, LEAF_TOTAL),
    LEAF("isPrimitive()Z", is_primitive, LEAF_TOTAL),
    LEAF("isInterface()Z", is_interface, LEAF_TOTAL),
    LEAF("isHidden()Z", is_hidden, LEAF_TOTAL),
    LEAF("getSuperclass()" CLASS, get_superclass, LEAF_READS),
};

static const LeafMethod thread_methods[] = {
    LEAF("holdsLock(" OBJECT ")Z", holds_lock, LEAF_READS),
};

static const LeafMethod thread_id_methods[] = {
    LEAF("next()J", next_thread_id, LEAF_WRITES),
};

static const LeafMethod reference_methods[] = {
    LEAF("refersTo0(" OBJECT ")Z", refers_to, LEAF_TOTAL),
};

static const LeafMethod array_methods[] = {
    LEAF("getLength(" OBJECT ")I", length_of, LEAF_READS),
};

/* The invokers that come ready-made with the JDK ask for this whatever the threshold is; see
 * keep_forms_fixed in core/classify.c. */
static int64_t keep_form(void)
{
    return 0;
}

static const LeafMethod handle_methods[] = {
    LEAF("maybeCustomize()V", keep_form, LEAF_TOTAL),
};

const LeafClass object_leaves[] = {
    LEAF_CLASS(JDK_OBJECT, object_methods, NULL),
    LEAF_CLASS("java/lang/System", system_methods, NULL),
    LEAF_CLASS(JDK_CLASS, class_methods, NULL),
    LEAF_CLASS("java/lang/Thread", thread_methods, NULL),
    LEAF_CLASS(JDK_THREAD_IDS, thread_id_methods, NULL),
    LEAF_CLASS("java/lang/ref/Reference", reference_methods, NULL),
    LEAF_CLASS("java/lang/ref/PhantomReference", reference_methods, NULL),
    LEAF_CLASS(JDK_METHOD_HANDLE, handle_methods, NULL),
    LEAF_CLASS("java/lang/reflect/Array", array_methods, NULL),
    {0},
};
