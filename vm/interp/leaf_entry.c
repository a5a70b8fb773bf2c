#include "interp/leaf_entry.h"

#include "classfile/descriptor.h"

const Instruction *leaf_entry_make(const Method *method)
{
    const Leaf *leaf = library_leaf(method);
    if (!leaf)
        return method->code->instructions;
    unsigned result_slots =
        kind_slots(descriptor_kind(descriptor_return(method_descriptor(method))));
    LeafEntry entry = {
        .instructions = {{.operation = DO_try_leaf},
                         {.operation = operation_returning(result_slots)}},
        .routine = routine_of(leaf->function),
        .may_decline = leaf->may_decline,
    };
    unsigned index = !(method->flags & ACC_STATIC);
    unsigned slot = index;
    for (const char *p = method_descriptor(method) + 1; *p != ')';
         p = descriptor_next(p), index++) {
        unsigned width = kind_slots(descriptor_kind(p));
        entry.slots[index] = (uint8_t)slot;
        entry.wide |= (uint8_t)((width == 2) << index);
        slot += width;
    }
    const LeafEntry *copy = space_copy(method->holder->space, &entry, sizeof entry);
    return copy ? copy->instructions : method->code->instructions;
}
