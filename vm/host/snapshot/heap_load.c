/* Turning a snapshot's heap into an image that the isolates of this process can map. */
#include "host/snapshot/heap_image.h"

#include "classes/resolve.h"
#include "gc/layout.h"
#include "host/snapshot/side_by_side.h"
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

typedef struct {
    int fd;
    int error;
} Copying;

/* Writes, since through a mapping each page would be cleared first, and a refusal be a signal. */
static void copy_piece(void *context, const char *piece, size_t size)
{
    Copying *copying = context;
    ssize_t count = copying->error ? 0 : write(copying->fd, piece, size);
    if (!copying->error && count != (ssize_t)size)
        copying->error = count < 0 ? errno : ENOMEM;
}

bool heap_load_bytes(const Archive *archive, HeapImage *image, char **mapped, Obstacle *obstacle)
{
    *mapped = NULL;
    image->starts = calloc(heap_image_card_count(image), sizeof(Ref));
    image->fd = image->starts ? memfd_create("atoll-snapshot", MFD_CLOEXEC) : -1;
    Copying copying = {image->fd, image->fd < 0 ? errno : 0};
    if (!copying.error && !archive_stream(archive, PART_HEAP, copy_piece, &copying, obstacle))
        return false;
    char *start = copying.error ? MAP_FAILED
                                : mmap(NULL, file_size(archive), PROT_READ | PROT_WRITE,
                                       MAP_SHARED | MAP_POPULATE, image->fd, 0);
    if (start == MAP_FAILED)
        return obstruct(obstacle, "the snapshot cannot be loaded: %s",
                        strerror(copying.error ? copying.error : errno));
    *mapped = start;
    return true;
}

/* What the walk needs of a class. Classes lie too far apart to be read for each object and link. */
typedef struct {
    const Class *cls;
    const Method *methods;
    uint32_t id;
    uint32_t fixed_size; /* Of an instance; 0 if they differ. */
} Digest;

static Digest *digest_all(NumberedClasses numbered)
{
    Digest *digests = malloc((numbered.count + 1UL) * sizeof *digests);
    for (uint32_t number = 1; digests && number <= numbered.count; number++) {
        const Class *cls = numbered.classes[number];
        bool is_fixed = !class_is_array(cls) && cls->layout != LAYOUT_CLASS_STATE;
        digests[number] = (Digest){cls, cls->methods, cls->id, is_fixed ? cls->instance_size : 0};
    }
    return digests;
}

static Link load_link(const Digest *classes, uint64_t bits)
{
    uint64_t low = bits & NUMBER_MASK;
    switch (bits >> SAVED_LINK_SHIFT) {
    case SAVED_CLASS:
        return (Link){.cls = classes[low].cls};
    case SAVED_INDEX_AND_HOLDER:
        return (Link){.method = &classes[low].methods[(uint16_t)(bits >> NUMBER_BITS)]};
    case SAVED_HOLDER_AND_OFFSET:
        return (Link){(uint64_t)classes[bits >> 32 & NUMBER_MASK].id << 32 | (uint32_t)bits};
    case SAVED_INDEX_NAMED_AND_HOLDER:
        return (Link){((InterfaceLink){.tag = LINK_INTERFACE,
                                       .named_id = classes[bits >> NUMBER_BITS & NUMBER_MASK].id,
                                       .holder_id = classes[low].id,
                                       .index = (uint16_t)(bits >> 2 * NUMBER_BITS)})
                          .bits};
    default:
        return (Link){bits};
    }
}

static void load_state(const Digest *classes, ClassState *state)
{
    const Class *cls = classes[state->class_id].cls;
    state->class_id = cls->id;
    Link *end = &FIELD(state, Link, state->size);
    for (Link *link = cls->file ? &FIELD(state, Link, cls->links_offset) : end; link < end; link++)
        if (link->bits >> SAVED_LINK_SHIFT)
            *link = load_link(classes, link->bits);
}

typedef struct {
    const Digest *classes;
    const HeapImage *image;
    char *mapped;
    size_t start;
    size_t end;
} Walk;

static void load_objects(void *context)
{
    const Walk walk = *(const Walk *)context;
    size_t gap = walk.image->size;
    for (size_t offset = walk.start, size = 0;
         (offset = offset == gap ? align_up(gap, PAGE_BYTES) : offset) < walk.end; offset += size) {
        Object *object = (Object *)(walk.mapped + offset);
        const Digest *digest = &walk.classes[object->class_id];
        object->class_id = digest->id;
        if (!(size = digest->fixed_size)) {
            if (digest->cls->layout == LAYOUT_CLASS_STATE)
                load_state(walk.classes, (ClassState *)object);
            size = object_size_as(object, digest->cls);
        }
        if ((offset - 1) / CARD_BYTES != (offset + size - 1) / CARD_BYTES)
            heap_image_note_start((Ref *)walk.image->starts, offset, size);
    }
}

static void relocate(const Digest *classes, char *mapped, InBytes in)
{
    while (in_bytes_remain(&in)) {
        Relocation relocation;
        in_bytes_copy(&in, &relocation, sizeof relocation);
        const Class *cls = classes[relocation.number].cls;
        char *place = mapped + relocation.offset;
        if (relocation.is_frame)
            ((FrozenFrame *)place)->method |= (uintptr_t)&cls->methods[relocation.index];
        else
            *(uint32_t *)place = (*(uint32_t *)place & ~(uint32_t)NUMBER_MASK) | cls->id;
    }
}

bool heap_load_relocate(const Archive *archive, HeapImage *image, char *mapped, size_t middle,
                        NumberedClasses numbered, Obstacle *obstacle)
{
    OutBytes relocations = {0};
    Digest *digests = digest_all(numbered);
    bool ok = digests ? archive_take(archive, PART_RELOCATIONS, &relocations, obstacle)
                      : obstruct(obstacle, NO_MEMORY_FOR_SNAPSHOT);
    if (digests && ok) {
        ok = side_by_side(load_objects, &(Walk){digests, image, mapped, 0, middle}, load_objects,
                          &(Walk){digests, image, mapped, middle, file_size(archive)}) ||
             obstruct(obstacle, LOST_CLASSES);
        relocate(digests, mapped, in_bytes_of(&relocations));
    }
    free(digests);
    out_bytes_free(&relocations);
    return ok;
}

void heap_load_end(const Archive *archive, char *mapped)
{
    if (mapped)
        munmap(mapped, file_size(archive));
}
