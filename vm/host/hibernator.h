/* hibernator.h: the thread that gives back what idle isolates do not need, and moves memory to
 * disk. It alone waits for the disk to take it, so a slow disk delays only sleep. vigil.h and
 * shelving.h say what it does when. */
#ifndef VM_HOST_HIBERNATOR_H
#define VM_HOST_HIBERNATOR_H

#include "runtime/isolate.h"

/* Does nothing if paging_dir is NULL. Returns 0 or an errno value. */
int hibernator_start(const char *paging_dir);

/* The first is for a hosted isolate that has got its heap. The second comes before that is freed,
 * and the third after its classes have been released. */
void hibernator_watch(Isolate *isolate);
void hibernator_forget(Isolate *isolate);
void hibernator_note_end(void);

/* Hibernates the isolate that has been idle longest, and waits a few seconds at most for that.
 * False if there is none, or the disk is too slow. */
bool hibernator_shed(void);

#endif
