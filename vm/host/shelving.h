/* shelving.h: when shelves go to disk, and come back; see os/shelf.h. Only the hibernator's thread
 * calls these.
 *
 * A cold side goes a few seconds after classes were last loaded from it. A warm side goes when an
 * isolate that uses it falls asleep or ends, unless those that are awake use much of it. A shelf
 * that no isolate uses comes back, so no file outlives the programs whose classes it holds. */
#ifndef VM_HOST_SHELVING_H
#define VM_HOST_SHELVING_H

#include "runtime/isolate.h"

void shelving_note_sleep(Isolate *isolate);

/* A round is shelving_begin and, if that returns true, shelving_count for every isolate and then
 * shelving_finish. Only the last waits. It returns true if it has given memory back. has_lost_user
 * says that an isolate has ended since the round before. */
bool shelving_begin(bool has_lost_user);
void shelving_count(Isolate *isolate);
bool shelving_finish(void);

/* Whether the last round has left work for the next. */
bool shelving_is_behind(void);

/* Moves all of the isolate's shelves out, or in, whoever is using them. */
void shelving_stress(Isolate *isolate, bool moves_in);

#endif
