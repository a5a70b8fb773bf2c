#include "classes/slots.h"

#include <string.h>

#include "classfile/opcode.h"
#include "runtime/library.h"

enum { MAX_SLOTS = 1 << 22 };

PoolUse slots_use_of(const MethodInfo *method, unsigned opcode)
{
    switch (opcode) {
    case OP_putfield:
        return strcmp(method->name, "<init>") == 0 ? USE_PUTFIELD_IN_INITIALIZER : USE_PUTFIELD;
    case OP_getstatic:
        return USE_GETSTATIC;
    case OP_putstatic:
        return strcmp(method->name, "<clinit>") == 0 ? USE_PUTSTATIC_IN_INITIALIZER : USE_PUTSTATIC;
    case OP_invokevirtual:
        return USE_INVOKEVIRTUAL;
    case OP_invokespecial:
        return USE_INVOKESPECIAL;
    case OP_invokestatic:
        return USE_INVOKESTATIC;
    case OP_invokeinterface:
        return USE_INVOKEINTERFACE;
    default:
        return USE_GETFIELD;
    }
}

bool slots_is_call_site(const ClassFile *file, const uint8_t *instruction)
{
    if (*instruction != OP_invokevirtual)
        return *instruction == OP_invokedynamic;
    unsigned index = read_u16(instruction + 1);
    if (file->tags[index] != CONSTANT_METHODREF)
        return false;
    MemberRef ref = constant_member(file, index);
    return library_polymorphic_kind(constant_text(file, ref.owner), ref.name) ==
           POLYMORPHIC_ADAPTED;
}

/* Notes how a method uses member references, and returns how many call sites it has. */
static uint32_t scan_method(const ClassFile *file, const MethodInfo *method, PoolSlot *slots)
{
    uint32_t call_sites = 0;
    for (unsigned bci = 0, length = 0; bci < method->code_length; bci += length) {
        if (!(length = opcode_length(method->code, method->code_length, bci)))
            break;
        unsigned opcode = method->code[bci];
        if (opcode < OP_getstatic || opcode > OP_invokedynamic)
            continue;
        unsigned index = read_u16(method->code + bci + 1);
        if (index >= file->constant_count)
            break;
        if (slots_is_call_site(file, method->code + bci))
            call_sites++;
        else
            slots[index].uses |= 1U << slots_use_of(method, opcode);
    }
    return call_sites;
}

bool slots_assign(const ClassFile *file, PoolSlot *slots, SlotCounts *counts)
{
    for (unsigned i = 0; i < file->method_count; i++) {
        slots[file->constant_count + i].first = counts->constants;
        counts->constants += scan_method(file, &file->methods[i], slots);
        if (counts->constants + file->constant_count >= MAX_SLOTS)
            return false;
    }
    for (unsigned i = 1; i < file->constant_count; i++) {
        switch (file->tags[i]) {
        case CONSTANT_CLASS:
            slots[i] = (PoolSlot){counts->links++, 1};
            break;
        case CONSTANT_FIELDREF:
        case CONSTANT_METHODREF:
        case CONSTANT_INTERFACE_METHODREF:
            slots[i].first = counts->links;
            counts->links += (uint32_t)__builtin_popcount(slots[i].uses);
            break;
        case CONSTANT_STRING:
        case CONSTANT_METHOD_HANDLE:
        case CONSTANT_METHOD_TYPE:
        case CONSTANT_DYNAMIC:
            slots[i].first = counts->constants++;
            break;
        default:
            break;
        }
    }
    return true;
}

bool slots_is_set_late(const Class *cls, const Field *field)
{
    const ClassFile *file = cls->file;
    for (unsigned i = 1; i < file->constant_count; i++)
        if (file->tags[i] == CONSTANT_FIELDREF && (cls->pool_slots[i].uses & 1U << USE_PUTSTATIC) &&
            strcmp(constant_member(file, i).name, field->name) == 0)
            return true;
    return false;
}
