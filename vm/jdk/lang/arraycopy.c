#include "jdk/lang/arraycopy.h"

#include <string.h>

#include "gc/heap.h"
#include "runtime/describe.h"
#include "runtime/exception.h"
#include "runtime/threads/blocking.h"

enum { ELEMENTS_PER_POLL = 1 << 18 };

static const char *element_name(const Class *array_class)
{
    return class_is_primitive(array_class->component) ? array_class->component->name
                                                      : "object array";
}

static void throw_wrong_types(Thread *t, const Class *source, const Class *target)
{
    HANDLE_SCOPE(t);
    if (!class_is_array(source))
        exception_throw(t, JDK_ARRAY_STORE_EXCEPTION, "arraycopy: source type %s is not an array",
                        describe_class(t, source));
    else if (!class_is_array(target))
        exception_throw(t, JDK_ARRAY_STORE_EXCEPTION,
                        "arraycopy: destination type %s is not an array",
                        describe_class(t, target));
    else
        exception_throw(t, JDK_ARRAY_STORE_EXCEPTION,
                        "arraycopy: type mismatch: can not copy %s[] into %s[]",
                        element_name(source), element_name(target));
}

static void throw_wrong_element(Thread *t, const Class *source, const Class *target)
{
    HANDLE_SCOPE(t);
    const char *from = describe_class(t, source);
    const char *to = describe_class(t, target);
    if (class_is_subtype(target, source))
        exception_throw(t, JDK_ARRAY_STORE_EXCEPTION,
                        "arraycopy: element type mismatch: can not cast one of the elements of "
                        "%s[] to the type of the destination array, %s",
                        from, to);
    else
        exception_throw(t, JDK_ARRAY_STORE_EXCEPTION,
                        "arraycopy: type mismatch: can not copy %s[] into %s[]", from, to);
}

static void throw_index(Thread *t, const char *what, int64_t index, const Object *array)
{
    exception_throw(t, JDK_ARRAY_INDEX_EXCEPTION,
                    "arraycopy: %s index %lld out of bounds for %s[%d]", what, (long long)index,
                    element_name(object_class(array)), array_length(array));
}

static void throw_out_of_bounds(Thread *t, const Object *source, int64_t from, const Object *target,
                                int64_t to, int32_t length)
{
    if (from < 0)
        throw_index(t, "source", from, source);
    else if (to < 0)
        throw_index(t, "destination", to, target);
    else if (length < 0)
        exception_throw(t, JDK_ARRAY_INDEX_EXCEPTION, "arraycopy: length %d is negative", length);
    else if (from + length > array_length(source))
        throw_index(t, "last source", from + length, source);
    else
        throw_index(t, "last destination", to + length, target);
}

static inline bool copy_part(Thread *t, const Object *source, size_t from, Object *target,
                             size_t to, size_t count)
{
    const Class *source_class = object_class(source);
    const Class *target_class = object_class(target);
    if (source_class->layout == LAYOUT_PRIMITIVE_ARRAY) {
        unsigned shift = source_class->element_shift;
        memmove(ARRAY_DATA(target, char) + (to << shift),
                ARRAY_DATA(source, const char) + (from << shift), count << shift);
        return true;
    }
    if (class_is_subtype(source_class->component, target_class->component)) {
        heap_copy_refs(t, ARRAY_DATA(target, Ref) + to, ARRAY_DATA(source, const Ref) + from,
                       count);
        return true;
    }
    for (size_t i = 0; i < count; i++) {
        const Object *element = array_get(t, source, from + i);
        if (element && !object_is_instance(element, target_class->component)) {
            throw_wrong_element(t, source_class->component, target_class->component);
            return false;
        }
        array_set(t, target, to + i, element);
    }
    return true;
}

static void copy_in_parts(Thread *t, Handle source, size_t from, Handle target, size_t to,
                          size_t length)
{
    bool is_backward = handle_get(source) == handle_get(target) && to > from;
    for (size_t done = 0; done < length; done += ELEMENTS_PER_POLL) {
        size_t count = length - done < ELEMENTS_PER_POLL ? length - done : ELEMENTS_PER_POLL;
        size_t at = is_backward ? length - done - count : done;
        if (!copy_part(t, handle_get(source), from + at, handle_get(target), to + at, count) ||
            !thread_poll(t))
            return;
    }
}

void system_arraycopy(Thread *t, Handle source, int32_t from, Handle target, int32_t to,
                      int32_t length)
{
    const Object *source_array = handle_get(source);
    Object *target_array = handle_get(target);
    if (UNLIKELY(!source_array || !target_array)) {
        exception_throw_plain(t, JDK_NULL_POINTER_EXCEPTION);
        return;
    }
    const Class *source_class = object_class(source_array);
    const Class *target_class = object_class(target_array);
    if (UNLIKELY(source_class->layout == LAYOUT_PRIMITIVE_ARRAY
                     ? source_class != target_class
                     : source_class->layout != LAYOUT_REFERENCE_ARRAY ||
                           target_class->layout != LAYOUT_REFERENCE_ARRAY))
        throw_wrong_types(t, source_class, target_class);
    else if (UNLIKELY((from | to | length) < 0 || length > array_length(source_array) - from ||
                      length > array_length(target_array) - to))
        throw_out_of_bounds(t, source_array, from, target_array, to, length);
    else if (UNLIKELY(length > ELEMENTS_PER_POLL))
        copy_in_parts(t, source, from, target, to, length);
    else if (length)
        copy_part(t, source_array, from, target_array, to, length);
}

Object *array_clone(Thread *t, Handle array)
{
    HANDLE_SCOPE(t);
    int32_t length = array_length(handle_get(array));
    Handle copy = handle_new(t, heap_alloc_array(t, object_class(handle_get(array)), length));
    if (handle_get(copy))
        system_arraycopy(t, array, 0, copy, 0, length);
    return exception_pending(t) ? NULL : handle_get(copy);
}
