#include "classes/constants.h"

#include "classes/failure.h"
#include "classes/resolve.h"
#include "classes/state.h"
#include "gc/heap.h"
#include "runtime/exception.h"
#include "runtime/intern.h"
#include "runtime/known.h"
#include "runtime/library.h"
#include "runtime/timing/phases.h"

static Object *make_method_handle(Thread *t, const Class *from, unsigned index)
{
    Constant entry = from->file->constants[index];
    MemberRef member = constant_member(from->file, entry.second);
    const Class *named = resolve_class(t, from, member.owner);
    if (!named || (entry.first >= REF_INVOKE_VIRTUAL &&
                   !resolve_check_reference_kind(t, from, entry.second, named)))
        return NULL;
    return library_method_handle(t, from,
                                 (HandleRef){entry.first, named, member.name, member.descriptor});
}

static Object *call_bootstrap(Thread *t, const Class *from, unsigned index)
{
    HANDLE_SCOPE(t);
    MemberRef ref = constant_member(from->file, index);
    const uint8_t *specifier = from->file->bootstrap_methods[ref.owner];
    size_t count = read_u16(specifier + 2);
    Handle bootstrap = handle_new(t, constants_resolve(t, from, read_u16(specifier)));
    if (exception_pending(t))
        return NULL;

    bool is_constant = from->file->tags[index] == CONSTANT_DYNAMIC;
    Handle type = handle_new(t, library_descriptor_type(t, from, ref.descriptor));
    Handle arguments = handle_new(
        t, exception_pending(t) ? NULL : heap_alloc_array(t, known.object_array, (int64_t)count));
    for (size_t i = 0; i < count && !exception_pending(t); i++) {
        Object *argument = constants_resolve(t, from, read_u16(specifier + 4 + 2 * i));
        array_set(t, handle_get(arguments), i, argument);
    }
    if (exception_pending(t))
        return NULL;
    BootstrapCall call = {from, index, bootstrap, arguments, ref.name, type};
    return is_constant ? library_dynamic_constant(t, &call) : library_link_call_site(t, &call);
}

static Object *link_polymorphic(Thread *t, const Class *from, unsigned index)
{
    MemberRef ref = constant_member(from->file, index);
    const Class *named = resolve_class(t, from, ref.owner);
    if (!named)
        return NULL;
    return library_link_polymorphic(
        t, from, (HandleRef){REF_INVOKE_VIRTUAL, named, ref.name, ref.descriptor});
}

static Object *link_dynamic(Thread *t, const Class *from, unsigned index, uint32_t offset)
{
    unsigned number = (offset - from->constants_offset) / sizeof(Ref) + 1;
    Object *adapter = library_link_known_site(t, from, index, number);
    return adapter || exception_pending(t) ? adapter : call_bootstrap(t, from, index);
}

static Object *make(Thread *t, const Class *from, unsigned index, uint32_t offset)
{
    const ClassFile *file = from->file;
    switch (file->tags[index]) {
    case CONSTANT_STRING:
        return intern_utf8(t, constant_text(file, index));
    case CONSTANT_METHOD_TYPE:
        return library_descriptor_type(t, from, constant_text(file, index));
    case CONSTANT_METHOD_HANDLE:
        return make_method_handle(t, from, index);
    case CONSTANT_METHODREF:
        return link_polymorphic(t, from, index);
    case CONSTANT_INVOKE_DYNAMIC:
        return link_dynamic(t, from, index, offset);
    default:
        return call_bootstrap(t, from, index);
    }
}

static Ref *slot_at(const Thread *t, const Class *cls, uint32_t offset)
{
    return &FIELD(class_state_peek(t, cls), Ref, offset);
}

static bool fill_slot(Thread *t, const Class *from, unsigned index, uint32_t offset, uint32_t key)
{
    if (ref_load(t, slot_at(t, from, offset)))
        return true;
    /* Dynamic constants may depend on each other in a circle. */
    if (failure_repeat(t, from, key) || !exception_check_c_stack(t))
        return false;
    Phase phase;
    phases_resolve_begin(t, &phase, from);
    Object *value = make(t, from, index, offset);
    if (!exception_pending(t) && !failure_repeat(t, from, key))
        ref_publish(t, slot_at(t, from, offset),
                    value ? value : &class_state_peek(t, from)->header);
    else if (ref_load(t, slot_at(t, from, offset)) && exception_is(t, JDK_LINKAGE_ERROR))
        exception_catch(t);
    else
        failure_remember(t, from, key);
    phases_resolve_end(t, &phase);
    return !exception_pending(t);
}

Object *constants_resolve(Thread *t, const Class *from, unsigned index)
{
    const ClassFile *file = from->file;
    switch (file->tags[index]) {
    case CONSTANT_INTEGER:
        return library_box(t, 'I', (Value){.i = (int32_t)constant_number(file, index)});
    case CONSTANT_FLOAT:
        return library_box(t, 'F', (Value){.i = (int32_t)constant_number(file, index)});
    case CONSTANT_LONG:
        return library_box(t, 'J', (Value){.j = (int64_t)constant_number(file, index)});
    case CONSTANT_DOUBLE:
        return library_box(t, 'D', (Value){.j = (int64_t)constant_number(file, index)});
    case CONSTANT_CLASS: {
        const Class *cls = resolve_class(t, from, index);
        return cls ? class_mirror(t, cls) : NULL;
    }
    default:
        break;
    }
    uint32_t offset = slots_constant(from, index);
    if (!fill_slot(t, from, index, offset, index))
        return NULL;
    Object *value = ref_load(t, slot_at(t, from, offset));
    return value->class_id == known.class_state->id ? NULL : value;
}

bool constants_link_call_site(Thread *t, const Class *from, unsigned index, uint32_t offset)
{
    return fill_slot(t, from, index, offset, offset | FAILURE_OF_CALL_SITE);
}
