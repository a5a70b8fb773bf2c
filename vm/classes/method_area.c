#include "classes/method_area.h"

#include <pthread.h>
#include <string.h>

#include "classfile/names.h"
#include "classfile/symbols.h"
#include "os/lock.h"

enum { MAX_BASE_INTERFACES = 16, LOCK_COUNT = 16 };

typedef struct {
    const ClassFile *file;
    _Atomic(const Class *) cls; /* Published. */
} Entry;

/* A lock covers one parse or derivation, neither of which waits for anything. */
static pthread_mutex_t locks[LOCK_COUNT] = {[0 ... LOCK_COUNT - 1] = PTHREAD_MUTEX_INITIALIZER};
/* By resource: the offset of its Entry in the method area, or 0 until that is published. */
KEPT static const uint32_t *entries;
KEPT static _Atomic uint64_t class_count;

bool method_area_reserve(void)
{
    return space_reserve_method_area() && symbols_open();
}

bool method_area_start(void)
{
    return space_start_method_area() && symbols_start() &&
           (entries = space_alloc(space_method_area(), image_resource_count() * sizeof *entries));
}

static const Entry *entry_of(const ImageResource *resource)
{
    uint32_t offset = __atomic_load_n(&entries[resource->index], __ATOMIC_ACQUIRE);
    return offset ? (const Entry *)((const char *)space_method_area() + offset) : NULL;
}

/* The ClassFile points into the bytes, so those that were unpacked are copied first. */
static void parse(const ImageResource *resource)
{
    Space *space = space_method_area();
    Bytes bytes = resource->bytes;
    if ((uintptr_t)bytes.data - (uintptr_t)image_bytes().data >= image_bytes().length)
        bytes.data = space_copy(space, bytes.data, bytes.length);
    ClassFileError error;
    ParseOptions options = {.trusted = true, .preview = true};
    Entry made = {.file = bytes.data ? classfile_parse(space, bytes, options, &error) : NULL};
    const char *entry = made.file ? space_copy(space, &made, sizeof made) : NULL;
    if (entry)
        __atomic_store_n(WRITABLE(&entries[resource->index]), (uint32_t)(entry - (char *)space),
                         __ATOMIC_RELEASE);
}

const ClassFile *method_area_file(const ImageResource *resource, bool *was_parsed)
{
    *was_parsed = false;
    if (!entry_of(resource)) {
        lock_acquire(&locks[resource->index % LOCK_COUNT]);
        *was_parsed = !entry_of(resource);
        if (*was_parsed)
            parse(resource);
        lock_release(&locks[resource->index % LOCK_COUNT]);
    }
    const Entry *entry = entry_of(resource);
    return entry ? entry->file : NULL;
}

const Class *method_area_peek(const ImageResource *resource)
{
    const Entry *entry = entry_of(resource);
    return entry ? entry->cls : NULL;
}

const Class *method_area_class(const ImageResource *resource, const Derivation *from)
{
    const Entry *entry = entry_of(resource);
    if (entry->cls)
        return entry->cls;
    lock_acquire(&locks[resource->index % LOCK_COUNT]);
    if (!entry->cls) {
        Derivation shared = *from;
        shared.space = space_method_area();
        shared.module = resource->module;
        WRITABLE(entry)->cls = derive_class(&shared);
        class_count += entry->cls != NULL;
    }
    lock_release(&locks[resource->index % LOCK_COUNT]);
    return entry->cls;
}

const Class *method_area_base_class(const char *name)
{
    ImageResource resource = image_find_class(JDK_BASE_MODULE, name);
    bool was_parsed = false;
    const ClassFile *file = resource.bytes.data ? method_area_file(&resource, &was_parsed) : NULL;
    if (!file || file->interface_count > MAX_BASE_INTERFACES)
        return NULL;
    const Class *interfaces[MAX_BASE_INTERFACES];
    Derivation from = {.file = file, .interfaces = interfaces, .traits = CLASS_TRUSTED};
    if (file->super_name && !(from.super = method_area_base_class(file->super_name)))
        return NULL;
    for (unsigned i = 0; i < file->interface_count; i++)
        if (!(interfaces[i] = method_area_base_class(file->interface_names[i])))
            return NULL;
    return method_area_class(&resource, &from);
}

uint64_t method_area_class_count(void)
{
    return class_count;
}

size_t method_area_used_bytes(void)
{
    return space_used(space_method_area()) + symbols_extent().size;
}

size_t method_area_borrowed_bytes(void)
{
    return space_method_area_borrowed() + symbols_borrowed();
}
