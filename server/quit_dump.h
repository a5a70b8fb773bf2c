/* quit_dump.h: prints an isolate's threads on SIGQUIT, as java does. */
#ifndef SERVER_QUIT_DUMP_H
#define SERVER_QUIT_DUMP_H

#include "vm/atoll.h"

/* Call this before any thread is started. It blocks SIGQUIT, so that only quit_dump_join receives
 * it. */
void quit_dump_prepare(void);

/* Waits for the isolate to end, and answers the signal meanwhile. */
void quit_dump_join(AtollIsolate *isolate);

#endif
