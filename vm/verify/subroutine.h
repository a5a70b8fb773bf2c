/* subroutine.h: the subroutines that a path is inside (JVMS 4.10.2.5). Private to verify/.
 *
 * For each subroutine, a Subroutines records which locals have been used since the jsr. When the
 * subroutine returns, the unused locals get back the types that they had at the jsr, which differ
 * from caller to caller. */
#ifndef VM_VERIFY_SUBROUTINE_H
#define VM_VERIFY_SUBROUTINE_H

#include "verify/verifier.h"

typedef struct {
    /* For each subroutine, outermost first: its offset, then a bit for each local. */
    uint32_t *words;
    unsigned depth;
    unsigned capacity;
} Subroutines;

/* Copies the outermost `depth` subroutines. */
bool subroutines_copy(Verifier *v, const Subroutines *from, unsigned depth, Subroutines *to);

bool subroutines_enter(Verifier *v, Subroutines *active, unsigned entry);

/* The level of the subroutine that starts at entry, which is how many others enclose it;
 * active->depth if it is not active. */
unsigned subroutines_find(Verifier *v, const Subroutines *active, unsigned entry);

/* Whether the subroutine at that level has used a local. */
bool subroutines_used(const Verifier *v, const Subroutines *active, unsigned level, unsigned slot);

/* subroutines_use and subroutines_merge return whether anything changed. */
bool subroutines_use(Verifier *v, Subroutines *active, unsigned slot);

/* Leaves in `to` the subroutines that both paths are inside, with the locals that either used. */
bool subroutines_merge(Verifier *v, const Subroutines *from, Subroutines *to);

#endif
