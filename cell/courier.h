/* courier.h: the main thread of a cell, which carries orders to the VM and news to the server. It
 * never waits for an isolate, so the server can take its silence for a hang. */
#ifndef CELL_COURIER_H
#define CELL_COURIER_H

#include "cell/forms.h"

/* Call before the VM starts a thread. False with errno set. */
bool courier_prepare(const CellSetup *setup, void (*trim_malloc)(void));

/* For AtollOptions.notify, where the context is a tenant. */
void courier_notify(void *context);

/* Has the class records sent, since the process is about to end. Waits a moment at most, and takes
 * no lock. Any thread may call. */
void courier_hurry(void);

_Noreturn void courier_serve(void);

#endif
