/* heap_image.h: a snapshot's heap, with numbers where the isolate's had ids and addresses of
 * classes and methods.
 *
 * PART_HEAP starts one page above the heap's base, so references stay as they are. Headers, and the
 * links of class states, say by themselves what they stand for. PART_RELOCATIONS lists the other
 * places. heap_copy.c writes both, and heap_load.c turns them into an image for one process. */
#ifndef VM_HOST_SNAPSHOT_HEAP_IMAGE_H
#define VM_HOST_SNAPSHOT_HEAP_IMAGE_H

#include "gc/reservation.h"
#include "host/snapshot/archive.h"
#include "host/snapshot/draft.h"
#include "interp/plain_frames.h"

/* The top four bits of a saved link. Numbers and indexes lie below, as the names say. */
enum { SAVED_LINK_SHIFT = 60, NUMBER_BITS = 22, NUMBER_MASK = (1 << NUMBER_BITS) - 1 };

typedef enum {
    SAVED_AS_IT_IS,
    SAVED_CLASS,
    SAVED_INDEX_AND_HOLDER,
    SAVED_HOLDER_AND_OFFSET,
    SAVED_INDEX_NAMED_AND_HOLDER,
} SavedLinkKind;

typedef struct {
    uint64_t offset : 63; /* In PART_HEAP. */
    /* A frozen frame starts there. Otherwise the low bits of a 32-bit word are the class's id. */
    uint64_t is_frame : 1;
    uint32_t number;
    uint32_t index; /* Of that frame's method. */
} Relocation;

/* The three are called in this order, after a full collection. Meanwhile the copy grows by the
 * objects that compiled code had not needed to allocate. The last is false if some object cannot
 * be captured. */
void heap_copy_begin(SnapshotDraft *draft);

typedef struct {
    FrameSink frames; /* Its `take` is the user's to set. */
    SnapshotDraft *draft;
} CopySink;

CopySink heap_copy_sink(SnapshotDraft *draft);

bool heap_copy_finish(SnapshotDraft *draft);

/* The image has its sizes already, and gets a descriptor and `starts`, which the caller must close
 * and free whatever happens. The first step needs no classes, and sets *mapped, perhaps to NULL,
 * for the other two. */
bool heap_load_bytes(const Archive *archive, HeapImage *image, char **mapped, Obstacle *obstacle);
bool heap_load_relocate(const Archive *archive, HeapImage *image, char *mapped, size_t middle,
                        NumberedClasses numbered, Obstacle *obstacle);

void heap_load_end(const Archive *archive, char *mapped);

#endif
