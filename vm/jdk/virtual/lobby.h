/* lobby.h: where unmounted virtual threads queue for monitors.
 *
 * There may be millions, so the queues lie in the heap, where they cost a young collection nothing.
 * A thread has a *ticket*, which stands in one of its object's two lines or in none. Unless noted,
 * these functions need the lock of the monitor table, and never collect. */
#ifndef VM_JDK_VIRTUAL_LOBBY_H
#define VM_JDK_VIRTUAL_LOBBY_H

#include "runtime/handle.h"

typedef enum { LINE_WAITING, LINE_ENTERING } Line;

/* Called without the lock. Also makes room for the ticket. NULL means an exception is pending. */
Object *lobby_new_ticket(Thread *t, Handle thread, Handle object);

Object *ticket_thread(const Thread *t, const Object *ticket);
Object *ticket_object(const Thread *t, const Object *ticket);
/* The line in which it stands, or last stood. */
Line ticket_line(const Thread *t, const Object *ticket);

/* Puts the ticket at the end of that line. It must stand in none. */
void lobby_join(Thread *t, Object *ticket, Line line);
/* Does nothing if it stands in no line. */
void lobby_leave(Thread *t, Object *ticket);

/* NULL if the line is empty. */
Object *lobby_first(Thread *t, Object *object, Line line);

/* Visits every ticket in a line for a lock. The isolate is paused, and no lock is needed. */
void lobby_visit_entering(const Thread *t, void (*visit)(void *context, Object *ticket),
                          void *context);

#endif
