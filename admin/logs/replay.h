/* replay.h: the output that runs wrote before one moment, in the order of time.
 *
 * It comes from the store, a portion at a time, and no read stays open in between. A tap (tap.h)
 * that is opened straight after the replay goes on exactly where the replay ends, and so the
 * sources of runs that were alive are left open. */
#ifndef ADMIN_LOGS_REPLAY_H
#define ADMIN_LOGS_REPLAY_H

#include "admin/logs/lines.h"
#include "admin/logs/selection.h"
#include "admin/store/reader.h"
#include "admin/supervisor/state.h"

typedef struct Replay Replay;

/* On the loop, which fixes the moment. NULL if out of memory. */
Replay *replay_open(Supervisor *supervisor, LogSelection selection);

/* The rest is for one thread at a time. Each reader must have been begun with these scopes. */
enum { REPLAY_SCOPE_COUNT = 2 };
const ReadScope *replay_scopes(const Replay *replay);

/* Leaves out what is older than since_ns, and much of what comes before the last `tail` lines. tail
 * may be INT64_MAX. Call it once, first. This and the next are false if the read has failed. */
bool replay_seek(Replay *replay, StoreReader *reader, Lines *lines, int64_t since_ns, int64_t tail);

/* Goes on until lines has gained about size bytes, or has been given about as many. */
bool replay_step(Replay *replay, StoreReader *reader, Lines *lines, size_t size);

bool replay_is_over(const Replay *replay);

/* replay may be NULL. */
void replay_free(Replay *replay);

#endif
