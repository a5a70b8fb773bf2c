#include "classes/slots.h"

#include <endian.h>
#include <string.h>

#include "classfile/names.h"
#include "classfile/opcode.h"
#include "runtime/library.h"

enum { MAX_CONSTANTS = 1 << 22, GROUP_ENTRIES = 16, HAS_CONSTANT = 0x80, HAS_LINKS = 0x7f };

/* Most pool entries have no link or constant, so each gets only a byte, with a bit for each link
 * and one for a constant. A slot is found by counting the bits before its own. After a class's
 * groups comes the index of each method's first call site among the constants. */
struct SlotGroup {
    uint8_t bits[GROUP_ENTRIES];
    SlotCounts before; /* In earlier groups. Call sites come before all other constants. */
};

static size_t group_count(const ClassFile *file)
{
    return (file->constant_count + GROUP_ENTRIES - 1U) / GROUP_ENTRIES;
}

size_t slots_size(const ClassFile *file)
{
    return group_count(file) * sizeof(SlotGroup) + file->method_count * sizeof(uint32_t);
}

/* No entry is used both as a field and as a method, so those uses share bits. */
static unsigned bit_of(PoolUse use)
{
    return 1U << (use < USE_INVOKEVIRTUAL ? use : use - USE_INVOKEVIRTUAL);
}

/* How many of the bits in mask are set in a group's first `entries` entries. */
static uint32_t count_bits(const SlotGroup *group, unsigned entries, uint8_t mask)
{
    uint32_t count = 0;
    for (unsigned i = 0; i < entries; i += sizeof(uint64_t)) {
        uint64_t word = 0;
        memcpy(&word, group->bits + i, sizeof word);
        word = le64toh(word) & mask * UINT64_C(0x0101010101010101);
        count += (uint32_t)__builtin_popcountll(
            entries - i < sizeof word ? word << (64 - 8 * (entries - i)) : word);
    }
    return count;
}

uint32_t slots_link(const Class *cls, unsigned index, PoolUse use)
{
    const SlotGroup *group = &cls->pool_slots[index / GROUP_ENTRIES];
    unsigned entry = index % GROUP_ENTRIES;
    return group->before.links + count_bits(group, entry, HAS_LINKS) +
           (uint32_t)__builtin_popcount(group->bits[entry] & (bit_of(use) - 1));
}

static uint32_t constant_offset(const Class *cls, uint32_t slot)
{
    return cls->constants_offset + slot * (uint32_t)sizeof(Ref);
}

uint32_t slots_constant(const Class *cls, unsigned index)
{
    const SlotGroup *group = &cls->pool_slots[index / GROUP_ENTRIES];
    return constant_offset(cls, group->before.constants +
                                    count_bits(group, index % GROUP_ENTRIES, HAS_CONSTANT));
}

uint32_t slots_first_call_site(const Method *method)
{
    const Class *cls = method->holder;
    const uint32_t *firsts = (const uint32_t *)(cls->pool_slots + group_count(cls->file));
    return constant_offset(cls, firsts[method_index(method)]);
}

PoolUse slots_use_of(const char *method_name, unsigned opcode)
{
    switch (opcode) {
    case OP_putfield:
        return strcmp(method_name, "<init>") == 0 ? USE_PUTFIELD_IN_INITIALIZER : USE_PUTFIELD;
    case OP_getstatic:
        return USE_GETSTATIC;
    case OP_putstatic:
        return strcmp(method_name, "<clinit>") == 0 ? USE_PUTSTATIC_IN_INITIALIZER : USE_PUTSTATIC;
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
    /* The owner is tested first, so that the text of most calls is not read until they run. */
    const char *owner = constant_text(file, file->constants[index].first);
    return (strcmp(owner, JDK_METHOD_HANDLE) == 0 || strcmp(owner, JDK_VAR_HANDLE) == 0) &&
           library_polymorphic_kind(owner, constant_member(file, index).name) ==
               POLYMORPHIC_ADAPTED;
}

/* Notes how a method uses member references, and returns how many call sites it has. */
static uint32_t scan_method(const ClassFile *file, const MethodInfo *method, SlotGroup *groups)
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
            groups[index / GROUP_ENTRIES].bits[index % GROUP_ENTRIES] |=
                bit_of(slots_use_of(method->name, opcode));
    }
    return call_sites;
}

static SlotCounts counts_through(const SlotGroup *group)
{
    return (SlotCounts){group->before.links + count_bits(group, GROUP_ENTRIES, HAS_LINKS),
                        group->before.constants + count_bits(group, GROUP_ENTRIES, HAS_CONSTANT)};
}

SlotCounts slots_count(const ClassFile *file, const SlotGroup *groups)
{
    return counts_through(&groups[group_count(file) - 1]);
}

bool slots_assign(const ClassFile *file, SlotGroup *groups)
{
    static const uint8_t by_tag[UINT8_MAX + 1] = {
        [CONSTANT_CLASS] = 1U << USE_CLASS,      [CONSTANT_STRING] = HAS_CONSTANT,
        [CONSTANT_METHOD_HANDLE] = HAS_CONSTANT, [CONSTANT_METHOD_TYPE] = HAS_CONSTANT,
        [CONSTANT_DYNAMIC] = HAS_CONSTANT,
    };
    SlotCounts counts = {0, 0};
    uint32_t *first_call_sites = (uint32_t *)(groups + group_count(file));
    for (unsigned i = 0; i < file->method_count; i++) {
        MethodInfo method = classfile_method(file, i);
        first_call_sites[i] = counts.constants;
        counts.constants += scan_method(file, &method, groups);
        if (counts.constants + file->constant_count >= MAX_CONSTANTS)
            return false;
    }
    for (unsigned i = 1; i < file->constant_count; i++)
        groups[i / GROUP_ENTRIES].bits[i % GROUP_ENTRIES] |= by_tag[file->tags[i]];
    for (SlotGroup *group = groups; group < groups + group_count(file); group++) {
        group->before = counts;
        counts = counts_through(group);
    }
    return true;
}

bool slots_is_set_late(const Class *cls, const Field *field)
{
    const ClassFile *file = cls->file;
    for (unsigned i = 1; i < file->constant_count; i++)
        if (file->tags[i] == CONSTANT_FIELDREF &&
            (cls->pool_slots[i / GROUP_ENTRIES].bits[i % GROUP_ENTRIES] & bit_of(USE_PUTSTATIC)) &&
            strcmp(constant_member(file, i).name, field->name) == 0)
            return true;
    return false;
}

void slots_visit_links(const Class *cls, LinkVisitor *visit, void *context)
{
    uint32_t link = 0;
    for (unsigned i = 1; i < cls->file->constant_count; i++) {
        unsigned bits = cls->pool_slots[i / GROUP_ENTRIES].bits[i % GROUP_ENTRIES] & HAS_LINKS;
        for (; bits; bits &= bits - 1)
            visit(context, link++, cls->file->tags[i], __builtin_ctz(bits) >= USE_GETSTATIC);
    }
}
