/* unload.h: ending an isolate's use of classes. */
#ifndef VM_CLASSES_UNLOAD_H
#define VM_CLASSES_UNLOAD_H

#include "runtime/isolate.h"

/* For a full collection that has marked but not yet moved anything: releases each class for whose
 * state `survivor` returns 0, and returns how many there were. */
uint64_t unload_dead_classes(Isolate *isolate, char *heap_base,
                             Ref (*survivor)(void *context, Ref ref), void *context);

/* Releases the classes in a list, and frees the list, once the isolate's heap is gone. */
void unload_all(ClassList *classes);

#endif
