/* box.h: primitive values in memory and in their wrapper objects. Nothing here collects.
 *
 * library_box and library_unbox, in runtime/library.h, belong with these. */
#ifndef VM_JDK_LANG_BOX_H
#define VM_JDK_LANG_BOX_H

#include "runtime/types.h"

/* The primitive kind that an object wraps, or 'L'. */
char box_kind(const Object *object);

/* Applies an identity or widening conversion (JLS 5.1.2). False if the kinds allow neither. */
bool value_widen(Value *value, char from, char to);

/* A field or element of a primitive kind. */
Value value_load(const void *address, char kind);
void value_store(void *address, char kind, Value value);

#endif
