/* tracking.h: puts the program's uses of files in its journal; see runtime/resources/journal.h. */
#ifndef VM_JDK_IO_TRACKING_H
#define VM_JDK_IO_TRACKING_H

#include "runtime/isolate.h"
#include "runtime/resources/journal.h"

void tracking_note_slowly(Thread *t, int directory, const char *path, uint32_t uses);

/* For an actual path, which starts from the open directory if it is relative. May collect.
 * Preserves errno. */
static inline void tracking_note(Thread *t, int directory, const char *path, uint32_t uses)
{
    if (UNLIKELY(t->isolate->snapshot.journal != NULL))
        tracking_note_slowly(t, directory, path, uses);
}

/* For a file whose size the program asks for, which tells it what an earlier run has appended. */
void tracking_note_size(Thread *t, int fd);

/* The uses that open(2) makes with these flags. */
uint32_t tracking_uses_of_open(int flags);

#endif
