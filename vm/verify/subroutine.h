/* subroutine.h: the subroutines that a path is inside (JVMS 4.10.2.5). Private to verify/.
 *
 * For each it records which locals have been used since its jsr. When it returns, the others get
 * back the types that they had at that jsr, which differ from caller to caller. */
#ifndef VM_VERIFY_SUBROUTINE_H
#define VM_VERIFY_SUBROUTINE_H

#include "verify/verifier.h"

typedef struct {
    uint32_t *words; /* From the outermost in: its offset, then a bit for each local. */
    unsigned depth;
    unsigned capacity;
} Subroutines;

/* Copies the outermost depth of them. */
bool subroutines_copy(Verifier *v, const Subroutines *from, unsigned depth, Subroutines *to);

bool subroutines_enter(Verifier *v, Subroutines *active, unsigned entry);

/* How many enclose the one that starts at entry; active->depth if it is not among them. */
unsigned subroutines_find(Verifier *v, const Subroutines *active, unsigned entry);

/* Whether the subroutine at that level has used a local. */
bool subroutines_used(const Verifier *v, const Subroutines *active, unsigned level, unsigned slot);

/* These two return whether anything changed. */
bool subroutines_use(Verifier *v, Subroutines *active, unsigned slot);

/* Leaves in `to` the subroutines that both paths are inside, with the locals that either used. */
bool subroutines_merge(Verifier *v, const Subroutines *from, Subroutines *to);

#endif
