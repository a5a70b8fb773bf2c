/* standing.h: what the calling process may do and can see, in a form that can be compared. */
#ifndef BASE_STANDING_H
#define BASE_STANDING_H

#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

/* Its rights, and the world in which it has them; and then the bounds on what it may use. */
typedef enum {
    STANDING_USER,
    STANDING_GROUPS,
    STANDING_CAPABILITIES,
    STANDING_PRIVILEGES,
    STANDING_FILTERS,
    STANDING_LABEL,
    STANDING_ROOT,
    STANDING_NAMESPACES,
    STANDING_FIRST_BOUND,
    STANDING_LIMITS = STANDING_FIRST_BOUND,
    STANDING_PROCESSORS,
    STANDING_PARTS,
} StandingPart;

typedef struct {
    uint64_t digests[STANDING_PARTS];
} Standing;

/* False if /proc does not tell. */
bool standing_read(Standing *standing);

/* Names the first part before `end` in which the two differ; NULL if there is none. */
const char *standing_difference(const Standing *a, const Standing *b, StandingPart end);

/* The kernel shows no process's Landlock rules. But one that has rules cannot inspect a process
 * that lacks them, so two that can inspect each other have the same. */
bool standing_can_inspect(pid_t other);

#endif
