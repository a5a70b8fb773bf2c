/* divergence.h: making and filling an isolate's table of variants; see runtime/variants.h.
 *
 * None of these collects or throws. False means that memory has run out. */
#ifndef VM_CLASSES_DIVERGENCE_H
#define VM_CLASSES_DIVERGENCE_H

#include "runtime/variants.h"

/* For a paused isolate: prepares the table, for the classes in its own list and in its template's.
 * Nothing uses the table until divergence_begin. */
bool divergence_prepare(Isolate *isolate, const ClassList *of_template);
void divergence_begin(Isolate *isolate);

/* Under classes.lock, for a class that is about to get a state. */
bool divergence_admit(Isolate *isolate, const Class *cls);

/* For a class that a collection has unloaded. */
void divergence_forget(const Isolate *isolate, uint32_t class_id);

void divergence_destroy(Isolate *isolate);

#endif
