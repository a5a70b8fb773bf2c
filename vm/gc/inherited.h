/* inherited.h: the old objects that a restored isolate shares with its snapshot.
 *
 * Unlike a template's they can die, so weak references, cleaners and unloading work as ever. But to
 * slide them together would copy every page. So while few have died, a full collection leaves the
 * rest in place, and turns the gaps between them into arrays that nothing refers to. */
#ifndef VM_GC_INHERITED_H
#define VM_GC_INHERITED_H

#include "gc/layout.h"

/* Between marking and moving, once nothing refers to a dead object, however weakly. Does nothing if
 * they must move, or there are none. */
void inherited_pin(Heap *heap, bool needs_all_room);

/* Makes the old region read as zero from `top` on, as far as it is mapped from the snapshot. */
void inherited_cut(Heap *heap, char *top);

#endif
