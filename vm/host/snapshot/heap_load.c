/* Turning a snapshot's heap into an image that the isolates of this process can map. */
#include "host/snapshot/heap_image.h"

#include "classes/resolve.h"
#include "gc/layout.h"
#include "interp/chunk.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

static size_t file_size(const Archive *archive)
{
    return archive->header.sizes[PART_HEAP];
}

bool heap_load_bytes(const Archive *archive, HeapImage *image, char **mapped, Obstacle *obstacle)
{
    size_t size = file_size(archive);
    image->starts = calloc(heap_image_card_count(image), sizeof(Ref));
    image->fd = memfd_create("atoll-snapshot", MFD_CLOEXEC);
    *mapped = NULL;
    /* Its pages are taken first, since a refusal would otherwise come as a signal. */
    if (!image->starts || image->fd < 0 || fallocate(image->fd, 0, 0, (off_t)size) != 0)
        return obstruct(obstacle, "the snapshot cannot be loaded: %s", strerror(errno));
    char *start = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_POPULATE, image->fd, 0);
    if (start == MAP_FAILED)
        return obstruct(obstacle, "the snapshot cannot be loaded: %s", strerror(errno));
    *mapped = start;
    return archive_read(archive, PART_HEAP, start, obstacle);
}

static Link load_link(const Class *const *classes, uint64_t bits)
{
    uint64_t low = bits & NUMBER_MASK;
    switch (bits >> SAVED_LINK_SHIFT) {
    case SAVED_CLASS:
        return (Link){.cls = classes[low]};
    case SAVED_INDEX_AND_HOLDER:
        return (Link){.method = &classes[low]->methods[(uint16_t)(bits >> NUMBER_BITS)]};
    case SAVED_HOLDER_AND_OFFSET:
        return (Link){(uint64_t)classes[bits >> 32 & NUMBER_MASK]->id << 32 | (uint32_t)bits};
    case SAVED_INDEX_NAMED_AND_HOLDER:
        return (Link){((InterfaceLink){.tag = LINK_INTERFACE,
                                       .named_id = classes[bits >> NUMBER_BITS & NUMBER_MASK]->id,
                                       .holder_id = classes[low]->id,
                                       .index = (uint16_t)(bits >> 2 * NUMBER_BITS)})
                          .bits};
    default:
        return (Link){bits};
    }
}

static void load_state(const Class *const *classes, ClassState *state)
{
    const Class *cls = classes[state->class_id];
    state->class_id = cls->id;
    Link *end = &FIELD(state, Link, state->size);
    for (Link *link = cls->file ? &FIELD(state, Link, cls->links_offset) : end; link < end; link++)
        if (link->bits >> SAVED_LINK_SHIFT)
            *link = load_link(classes, link->bits);
}

static void load_objects(const Class *const *classes, char *mapped, size_t offset, size_t end,
                         Ref *starts)
{
    for (size_t size = 0; offset < end; offset += size) {
        Object *object = (Object *)(mapped + offset);
        const Class *cls = classes[object->class_id];
        object->class_id = cls->id;
        if (cls->layout == LAYOUT_CLASS_STATE)
            load_state(classes, (ClassState *)object);
        size = object_size_as(object, cls);
        if ((offset - 1) / CARD_BYTES != (offset + size - 1) / CARD_BYTES)
            heap_image_note_start(starts, offset, size);
    }
}

static void relocate(const Class *const *classes, char *mapped, InBytes in)
{
    while (in_bytes_remain(&in)) {
        Relocation relocation;
        in_bytes_copy(&in, &relocation, sizeof relocation);
        const Class *cls = classes[relocation.number];
        char *place = mapped + relocation.offset;
        if (relocation.is_frame)
            ((FrozenFrame *)place)->method |= (uintptr_t)&cls->methods[relocation.index];
        else
            *(uint32_t *)place = (*(uint32_t *)place & ~(uint32_t)NUMBER_MASK) | cls->id;
    }
}

bool heap_load_relocate(const Archive *archive, HeapImage *image, char *mapped,
                        NumberedClasses numbered, Obstacle *obstacle)
{
    OutBytes relocations = {0};
    bool ok = numbered.classes && archive_take(archive, PART_RELOCATIONS, &relocations, obstacle);
    if (ok) {
        load_objects(numbered.classes, mapped, 0, image->size, (Ref *)image->starts);
        load_objects(numbered.classes, mapped, align_up(image->size, PAGE_BYTES),
                     file_size(archive), (Ref *)image->starts);
        relocate(numbered.classes, mapped, in_bytes_of(&relocations));
    }
    out_bytes_free(&relocations);
    if (mapped)
        munmap(mapped, file_size(archive));
    return ok;
}
