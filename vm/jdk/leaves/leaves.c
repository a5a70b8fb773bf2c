#include "jdk/leaves/leaves.h"

#include <string.h>

#include "classfile/descriptor.h"

#define AS_DECLARATION(group) extern const LeafClass group[];
LEAF_GROUPS(AS_DECLARATION)
#undef AS_DECLARATION

#define AS_ELEMENT(group) group,
static const LeafClass *const groups[] = {LEAF_GROUPS(AS_ELEMENT)};
#undef AS_ELEMENT

static const Leaf *find_in_class(const LeafClass *cls, const char *name, const char *descriptor)
{
    size_t length = strlen(name);
    for (size_t i = 0; i < cls->count; i++) {
        const char *signature = cls->methods[i].signature;
        if (strncmp(signature, name, length) == 0 && strcmp(signature + length, descriptor) == 0)
            return !cls->is_supported || cls->is_supported() ? &cls->methods[i].leaf : NULL;
    }
    return NULL;
}

const Leaf *leaf_find(const char *class_name, const char *name, const char *descriptor)
{
    const Leaf *leaf = NULL;
    for (size_t g = 0; g < COUNT_OF(groups) && !leaf; g++)
        for (const LeafClass *cls = groups[g]; cls->name && !leaf; cls++)
            if (strcmp(cls->name, class_name) == 0)
                leaf = find_in_class(cls, name, descriptor);
    return leaf;
}

uint64_t leaves_supported(void)
{
    uint64_t bits = 0;
    for (size_t g = 0; g < COUNT_OF(groups); g++)
        for (const LeafClass *cls = groups[g]; cls->name; cls++)
            if (cls->is_supported)
                bits = bits << 1 | cls->is_supported();
    return bits;
}

static unsigned count_arguments(const Method *method)
{
    unsigned count = !(method->flags & ACC_STATIC);
    for (const char *p = method_descriptor(method) + 1; *p != ')'; p = descriptor_next(p))
        count++;
    return count;
}

const Leaf *library_leaf(const Method *method)
{
    const Class *holder = method->holder;
    if (!holder->shared_links)
        return NULL;
    const Leaf *leaf = leaf_find(holder->name, method_name(method), method_descriptor(method));
    return leaf && count_arguments(method) <= LEAF_MAX_ARGUMENTS ? leaf : NULL;
}
