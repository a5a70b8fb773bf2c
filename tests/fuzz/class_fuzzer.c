/* A libFuzzer target: parses its input as a class file, verifies it, and reads it as the VM would.
 * It stands in for class spaces, so that ASan sees each allocation, and for class loaders. */
#include <assert.h>
#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "classfile/attribute.h"
#include "classfile/names.h"
#include "classfile/opcode.h"
#include "interp/null_message.h"
#include "os/allowance.h"
#include "os/lock.h"
#include "os/twin.h"
#include "runtime/class.h"
#include "verify/verify.h"

#define UNUSED __attribute__((unused))

enum { MAX_BLOCKS = 16, MAX_STAND_INS = 256, MAX_MESSAGES = 8 };

struct Space {
    void *blocks[MAX_BLOCKS];
    size_t count;
    size_t limit; /* Allocations past this many fail. */
};

const void *space_alloc(Space *space, size_t size)
{
    if (space->count == space->limit)
        return NULL;
    return space->blocks[space->count++] = calloc(1, size);
}

const void *space_alloc_cold(Space *space, size_t size)
{
    return space_alloc(space, size);
}

const void *space_copy_cold(Space *space, const void *data, size_t size)
{
    void *copy = space_writable(space_alloc(space, size));
    return copy ? memcpy(copy, data, size) : NULL;
}

_Thread_local HeldLocks held_locks;

Space *space_method_area(void)
{
    return NULL;
}

void *space_writable(const void *address)
{
    return (void *)address;
}

void *space_writable_part(const void *address, UNUSED size_t size)
{
    return (void *)address;
}

/* Only the method area has a table of names, and so needs the next four. */

size_t allowance_reservation(size_t wanted)
{
    return wanted;
}

bool twin_open(UNUSED Twin *twin, UNUSED size_t wanted, UNUSED int protection,
               UNUSED const void *place)
{
    return false;
}

bool twin_borrow(UNUSED Twin *twin, UNUSED FilePages pages)
{
    return false;
}

bool twin_reach(UNUSED Twin *twin, UNUSED size_t size)
{
    return false;
}

static void clear_space(Space *space)
{
    while (space->count)
        free(space->blocks[--space->count]);
}

/* Classes are made up as they are asked for: a name decides its flags and its superclass. */
typedef struct StandIn {
    ClassFile file;
    const struct StandIn *super;
} StandIn;

typedef struct {
    Hierarchy hierarchy;
    StandIn classes[MAX_STAND_INS];
    size_t count;
} World;

static ClassRef load(Hierarchy *hierarchy, const char *name)
{
    assert(*name && *name != '[');
    World *world = (World *)hierarchy;
    for (size_t i = 0; i < world->count; i++)
        if (strcmp(world->classes[i].file.name, name) == 0)
            return &world->classes[i];
    if (world->count == MAX_STAND_INS - 1 || ends_with(name, "x"))
        return NULL;

    /* Most are interfaces, to which anything is assignable, so that valid seeds stay valid. */
    bool is_throwable = ends_with(name, "Exception") || ends_with(name, "Error");
    bool is_class = is_throwable || strlen(name) % 4 == 0;
    StandIn *cls = &world->classes[world->count++];
    *cls = (StandIn){{.name = name, .flags = is_class ? 0 : ACC_INTERFACE},
                     &world->classes[is_throwable]};
    return cls;
}

static const ClassFile *file_of(ClassRef cls)
{
    return &((const StandIn *)cls)->file;
}

static ClassRef superclass_of(ClassRef cls)
{
    return ((const StandIn *)cls)->super;
}

static bool is_protected(Hierarchy *hierarchy, ClassRef owner, MemberRef member)
{
    assert(owner && owner != hierarchy->self);
    return strlen(member.name) % 5 == 0;
}

static bool may_hold(Hierarchy *hierarchy, size_t bytes)
{
    assert(hierarchy && bytes);
    return true;
}

static Verdict verify(const ClassFile *file)
{
    static World world;
    world.hierarchy = (Hierarchy){.is_hidden = file->minor == 1,
                                  .load = load,
                                  .file = file_of,
                                  .superclass = superclass_of,
                                  .is_protected = is_protected,
                                  .may_hold = may_hold};
    world.classes[0] = (StandIn){.file.name = JDK_OBJECT};
    world.classes[1] = (StandIn){.file.name = JDK_THROWABLE, .super = &world.classes[0]};
    world.count = 2;
    const StandIn *super = file->super_name ? load(&world.hierarchy, file->super_name) : NULL;
    if (!super)
        return VERIFY_LOAD_FAILED;
    StandIn *self = &world.classes[world.count++];
    *self = (StandIn){*file, super};
    world.hierarchy.self = self;

    VerifyMessage message;
    Verdict verdict = verify_class(file, &world.hierarchy, &message);
    assert((verdict != VERIFY_REJECTED && verdict != VERIFY_MALFORMED) ||
           strstr(message.text, "Location:"));
    return verdict;
}

static void read_method(const ClassFile *file, uint16_t index, bool verified)
{
    MethodInfo unpacked = classfile_method(file, index);
    const MethodInfo *info = &unpacked;
    attribute_has_annotation(file, info->attributes, "LAbsent;");
    attribute_line_number(file, info, info->code_length / 2U);
    attribute_local_name(file, info, 1, info->code_length / 2U);

    Class holder = {.file = file};
    Method method = {.holder = &holder, .index = index};
    unsigned messages = 0;
    for (unsigned bci = 0; verified && bci < info->code_length && messages < MAX_MESSAGES;
         bci += opcode_length(info->code, info->code_length, bci)) {
        char *message = null_message(&method, bci);
        messages += message != NULL;
        free(message);
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    Bytes bytes = {data, (uint32_t)size};
    ClassFileError error;
    Space space = {.limit = MAX_BLOCKS};
    const ClassFile *file = classfile_parse(&space, bytes, (ParseOptions){0}, &error);
    assert(file || (error.fault != CLASSFILE_OUT_OF_MEMORY && *error.message));
    if (file) {
        assert(classfile_has_bytes(file, bytes, false));
        assert(!classfile_has_bytes(file, (Bytes){data, bytes.length - 1}, false));
        bool verified = verify(file) == VERIFY_OK;
        attribute_has_annotation(file, file->attributes, "LAbsent;");
        for (uint16_t i = 0; i < file->method_count; i++)
            read_method(file, i, verified);

        Space starved = {.limit = size % space.count};
        file = classfile_parse(&starved, bytes, (ParseOptions){0}, &error);
        assert(!file && error.fault == CLASSFILE_OUT_OF_MEMORY);
        clear_space(&starved);
    }
    clear_space(&space);
    return 0;
}
