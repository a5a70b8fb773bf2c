#include "classes/array_class.h"

#include <stdio.h>
#include <string.h>

#include "classes/derive.h"
#include "classes/dispatch.h"
#include "classes/metaspace.h"
#include "classes/state.h"
#include "classfile/descriptor.h"
#include "classfile/symbols.h"
#include "os/lock.h"
#include "runtime/known.h"

enum { MAX_SHALLOW_DIMENSIONS = 3, ARRAY_INTERFACE_COUNT = 2 };

static const struct {
    char kind;
    const char *name;
} primitive_types[] = {
    {'Z', "boolean"}, {'B', "byte"},  {'C', "char"},   {'S', "short"}, {'I', "int"},
    {'J', "long"},    {'F', "float"}, {'D', "double"}, {'V', "void"},
};

KEPT static const Class *const *array_interfaces;
static pthread_mutex_t array_lock = PTHREAD_MUTEX_INITIALIZER;

/* Completes a class that has no class file, and puts it in its space. */
static const Class *make_synthetic(Class shape)
{
    shape.state_size = (uint32_t)align_up(sizeof(ClassState), OBJECT_ALIGNMENT);
    shape.state_ref_count = (sizeof(ClassState) - offsetof(ClassState, mirror)) / sizeof(Ref);
    shape.flags |= ACC_FINAL | ACC_ABSTRACT;
    if (shape.super) {
        shape.vtable = shape.super->vtable;
        shape.vtable_length = shape.super->vtable_length;
    }
    if (!shape.name || !derive_supertypes(&shape))
        return NULL;
    shape.display_index = DISPLAY_DEPTH;
    const Class *cls = space_copy(shape.space, &shape, sizeof shape);
    return cls && class_id_acquire(cls) ? cls : NULL;
}

static const char *array_name(Space *space, const Class *component)
{
    size_t size = strlen(component->name) + sizeof "[L;";
    const char *name = space_alloc(space, size);
    if (name && class_is_primitive(component))
        snprintf(WRITABLE(name), size, "[%c", component->kind);
    else if (name)
        snprintf(WRITABLE(name), size, class_is_array(component) ? "[%s" : "[L%s;",
                 component->name);
    return name;
}

static const Class *derive_array(Space *space, const Class *component)
{
    return make_synthetic((Class){
        .layout = component->kind == 'L' ? LAYOUT_REFERENCE_ARRAY : LAYOUT_PRIMITIVE_ARRAY,
        .element_shift = (uint8_t)__builtin_ctz(kind_size(component->kind)),
        .kind = 'L',
        .flags = component->flags & ACC_PUBLIC,
        .traits = CLASS_CLONEABLE,
        .owner_id = component->owner_id,
        .loader_key = component->loader_key,
        .name = array_name(space, component),
        .space = space,
        .super = known.object,
        .interfaces = array_interfaces,
        .interface_count = ARRAY_INTERFACE_COUNT,
        .component = component,
    });
}

static const Class *make_array_class(const Class *component)
{
    lock_acquire(&array_lock);
    const Class *cls = component->array_class;
    if (!cls) {
        cls = derive_array(component->space, component);
        __atomic_store_n(&WRITABLE(component)->array_class, cls, __ATOMIC_RELEASE);
    }
    lock_release(&array_lock);
    return cls;
}

/* Finds or makes a deep array class. The caller must class_release the result. */
static const Class *take_deep_array(const Class *component)
{
    lock_acquire(&array_lock);
    const Class *cls = class_retain_deep_array(component);
    Space *space = cls ? NULL : space_new_private();
    if (space && !(cls = derive_array(space, component)))
        space_free(space);
    lock_release(&array_lock);
    return cls;
}

static const Class *adopt_deep_array(Thread *t, const Class *component)
{
    if (!metaspace_admit_class(t))
        return NULL;
    const Class *cls = take_deep_array(component);
    if (!cls) {
        metaspace_throw(t);
        return NULL;
    }
    bool is_adopted = class_state(t, cls) != NULL;
    class_release(cls);
    return is_adopted ? cls : NULL;
}

const Class *array_class_take(const Class *component)
{
    if (class_dimensions(component) >= MAX_SHALLOW_DIMENSIONS)
        return take_deep_array(component);
    const Class *cls = make_array_class(component);
    if (cls)
        class_retain(cls);
    return cls;
}

const Class *array_class_peek(const Thread *t, const Class *component)
{
    const Class *cls = __atomic_load_n(&component->array_class, __ATOMIC_ACQUIRE);
    if (LIKELY(cls != NULL))
        return cls;
    const ClassState *state = class_state_peek(t, component);
    const ClassState *array = state ? (const ClassState *)ref_load(t, &state->array) : NULL;
    return array ? class_table[array->class_id] : NULL;
}

const Class *array_class_of(Thread *t, const Class *component)
{
    const Class *cls = array_class_peek(t, component);
    if (cls)
        return cls;
    if (class_dimensions(component) >= MAX_SHALLOW_DIMENSIONS)
        return adopt_deep_array(t, component);
    if (!metaspace_overdraw_for(t, component, sizeof(Class) + strlen(component->name)) ||
        !(cls = make_array_class(component)))
        metaspace_throw(t);
    return cls;
}

bool array_class_init(void)
{
    const Class *interfaces[ARRAY_INTERFACE_COUNT] = {known.cloneable, known.serializable};
    array_interfaces = space_copy(space_method_area(), interfaces, sizeof interfaces);
    if (!array_interfaces || !dispatch_prepare(known.object))
        return false;
    for (size_t i = 0; i < COUNT_OF(primitive_types); i++) {
        char kind = primitive_types[i].kind;
        const Class *cls = make_synthetic((Class){.layout = LAYOUT_NONE,
                                                  .kind = kind,
                                                  .flags = ACC_PUBLIC,
                                                  .name = symbols_literal(primitive_types[i].name),
                                                  .space = space_method_area()});
        if (!cls || (kind != 'V' && !make_array_class(cls)))
            return false;
        known.primitives[kind - 'A'] = cls;
    }
    known.boolean_array_id = primitive_class('Z')->array_class->id;
    known.object_array = make_array_class(known.object);
    known.class_state = make_synthetic((Class){.layout = LAYOUT_CLASS_STATE,
                                               .kind = 'L',
                                               .name = symbols_literal("atoll/ClassState"),
                                               .space = space_method_area(),
                                               .super = known.object});
    return known.object_array && known.class_state;
}
