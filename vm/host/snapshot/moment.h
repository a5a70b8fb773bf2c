/* moment.h: the thread that chooses when an isolate is captured, unless its program does.
 *
 * A program is often ready before its start-up is over, since it listens first and deploys later.
 * So the *watcher* waits for the host's word, and then until the program has gone quiet. */
#ifndef VM_HOST_SNAPSHOT_MOMENT_H
#define VM_HOST_SNAPSHOT_MOMENT_H

#include "runtime/isolate.h"

/* Has the watcher start, unless it has. Any thread may call this, once the isolate has booted. */
void moment_watch(Isolate *isolate);

/* Call when the isolate has booted. */
void moment_note_boot(Isolate *isolate);

#endif
