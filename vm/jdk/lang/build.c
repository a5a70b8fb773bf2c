#include "jdk/lang/build.h"

#include "jdk/release.h"

#include "classfile/attribute.h"
#include "jdk/lang/annotations.h"
#include "runtime/describe.h"
#include "runtime/intern.h"

Handle build_object(Thread *t, const Class *cls)
{
    return handle_new(t, cls ? heap_alloc(t, cls) : NULL);
}

Handle build_array(Thread *t, const Class *component, int64_t length)
{
    return handle_new(t, component ? heap_alloc_refs(t, component, length) : NULL);
}

Object *build_mirror(Thread *t, const Class *cls)
{
    return cls ? class_mirror(t, cls) : NULL;
}

bool build_element(Thread *t, Handle array, size_t index, const Object *element)
{
    if (exception_pending(t))
        return false;
    array_set(t, handle_get(array), index, element);
    return true;
}

int64_t build_chain(const Thread *t, Root root, Object *node)
{
    Object *each = ref_decode(
        t, __sync_val_compare_and_swap(&t->isolate->roots[root], 0, ref_encode(t, node)));
    int64_t count = 0;
    for (; each && each != node; count++)
        each = ref_publish(t, ARRAY_DATA(each, Ref), node);
    return count;
}

Object *build_prefix(Thread *t, Handle array, int32_t length)
{
    if (length == array_length(handle_get(array)))
        return handle_get(array);
    Object *prefix = heap_alloc_array(t, object_class(handle_get(array)), length);
    if (prefix)
        heap_copy_refs(t, ARRAY_DATA(prefix, Ref), ARRAY_DATA(handle_get(array), Ref), length);
    return prefix;
}

Object *build_attribute(Thread *t, const Class *cls, AttributeTable table, const char *name)
{
    Bytes body = attribute_find(cls->file, table, name);
    if (body.data && cls->original)
        return annotations_rebase(t, cls, name, body);
    return body.data ? heap_alloc_bytes(t, body.data, body.length) : NULL;
}

Object *build_signature(Thread *t, const Class *cls, AttributeTable table)
{
    Bytes body = attribute_find(cls->file, table, "Signature");
    return body.data ? string_new(t, constant_utf8(cls->file, read_u16(body.data))) : NULL;
}

Object *build_class_name(Thread *t, const Class *cls)
{
    HANDLE_SCOPE(t);
    Handle mirror = handle_new(t, class_mirror(t, cls));
    if (!handle_get(mirror))
        return NULL;
    Object *name = JDK_GET_REF(t, handle_get(mirror), "name");
    if (name)
        return name;
    const char *text = describe_class(t, cls);
    name = exception_pending(t) ? NULL : intern_utf8(t, text);
    if (name)
        JDK_SET_REF(t, handle_get(mirror), "name", name);
    return name;
}

Object *build_direct_buffer(Thread *t, const void *address, int64_t capacity)
{
    static const char name[] = "java/nio/DirectByteBuffer";
    return release_is(IN_17) ? call_new(t, name, "(JI)V", (int64_t)address, (int32_t)capacity)
                             : call_new(t, name, "(JJ)V", (int64_t)address, capacity);
}
