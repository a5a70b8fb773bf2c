/* slots.h: where a class keeps what its constant pool resolves to.
 *
 * A class has two tables. Links (see resolve.h) hold classes, offsets and methods; constants hold
 * references to strings, method types, method handles, dynamic constants and call sites. A pool
 * entry has one link for each way that the class's code uses it, so that an instruction that
 * finds its link set has nothing left to check. */
#ifndef VM_CLASSES_SLOTS_H
#define VM_CLASSES_SLOTS_H

#include "runtime/class.h"

typedef enum {
    USE_CLASS = 0,
    USE_GETFIELD = 0,
    USE_PUTFIELD,
    USE_PUTFIELD_IN_INITIALIZER, /* Where a final field may be set. */
    USE_GETSTATIC,
    USE_PUTSTATIC,
    USE_PUTSTATIC_IN_INITIALIZER,
    USE_INVOKEVIRTUAL,
    USE_INVOKESPECIAL,
    USE_INVOKESTATIC,
    USE_INVOKEINTERFACE,
} PoolUse;

typedef struct {
    uint32_t links;
    uint32_t constants;
} SlotCounts;

/* The bytes that a class's pool_slots take; a multiple of 4. */
size_t slots_size(const ClassFile *file);

/* Fills in groups, which must be zeroed. The code need not have been verified. False if the class
 * has too many call sites. */
bool slots_assign(const ClassFile *file, SlotGroup *groups);

SlotCounts slots_count(const ClassFile *file, const SlotGroup *groups);

/* How an instruction in a method of this name uses the member that it names. */
PoolUse slots_use_of(const char *method_name, unsigned opcode);

/* Whether an instruction is invokedynamic or calls a public signature polymorphic method. Each
 * such instruction has a constant of its own, and no link. */
bool slots_is_call_site(const ClassFile *file, const uint8_t *instruction);

/* Whether a class has code outside its initialiser that stores to a static field of this name. */
bool slots_is_set_late(const Class *cls, const Field *field);

/* The index of a link among the class's links. */
uint32_t slots_link(const Class *cls, unsigned index, PoolUse use);

/* The offset of a constant in the ClassState. */
uint32_t slots_constant(const Class *cls, unsigned index);

/* The same for a method's first call site. Its other call sites have the constants that follow. */
uint32_t slots_first_call_site(const Method *method);

/* Visits each link of a class, in order, with the tag of its pool entry. For a field, is_static
 * says how it is used. */
typedef void LinkVisitor(void *context, uint32_t link, ConstantTag tag, bool is_static);
void slots_visit_links(const Class *cls, LinkVisitor *visit, void *context);

#endif
