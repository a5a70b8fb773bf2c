/* lifecycle.h: an isolate from its making to its release, for templates and programs alike. */
#ifndef VM_HOST_LIFECYCLE_H
#define VM_HOST_LIFECYCLE_H

#include "runtime/isolate.h"

/* Starts the reaper. Returns 0 or an errno value. */
int lifecycle_init(void (*notify)(void *host_context));

/* An isolate with no heap and no thread yet, for atoll_isolate_release to free. */
Isolate *lifecycle_new(const AtollSpec *spec, IsolateKind kind, AtollError *error);

/* Starts its first thread. If that fails, the isolate is freed. */
bool lifecycle_start(Isolate *isolate, ThreadBody *body, intptr_t argument, AtollError *error);

/* Called by the isolate's first thread: makes the heap, from template unless that is NULL. Takes
 * over the caller's reference to the template. False means that the isolate has failed. */
bool lifecycle_open_heap(Thread *t, const Template *template);

/* The same with a heap that has been made from a snapshot. */
void lifecycle_adopt_heap(Thread *t, const Template *template, Heap *heap);

/* Drops one of the references counted in life.owners. Dropping the last frees the isolate. */
void lifecycle_disown(Isolate *isolate);

#endif
