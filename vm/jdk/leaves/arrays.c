/* Leaves that copy arrays. */
#include <string.h>

#include "jdk/leaves/leaves.h"

static int64_t arraycopy(Thread *t, Ref source, int32_t from, Ref target, int32_t to, int32_t count)
{
    if (!source || !target)
        return LEAF_DECLINED;
    const Class *cls = object_class(leaf_object(t, source));
    if (!class_is_array(cls) || cls != object_class(leaf_object(t, target)))
        return LEAF_DECLINED;
    const void *in = leaf_span(t, source, from, count, cls->element_shift);
    void *out = leaf_span(t, target, to, count, cls->element_shift);
    if (!in || !out)
        return LEAF_DECLINED;
    if (cls->layout == LAYOUT_REFERENCE_ARRAY)
        heap_copy_refs(t, out, in, count);
    else
        memmove(out, in, (size_t)count << cls->element_shift);
    return 0;
}

static const LeafMethod system_methods[] = {
    LEAF("arraycopy(Ljava/lang/Object;ILjava/lang/Object;II)V", arraycopy, LEAF_WRITES),
};

const LeafClass array_leaves[] = {
    LEAF_CLASS("java/lang/System", system_methods, NULL),
    {0},
};
