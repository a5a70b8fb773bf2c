/* members.h: the java.lang.reflect objects that stand for fields, methods and constructors. */
#ifndef VM_JDK_LANG_MEMBERS_H
#define VM_JDK_LANG_MEMBERS_H

#include "runtime/types.h"

/* These load the member's types, so they may run Java code and collect. NULL means an exception
 * is pending. A constructor gives a Constructor. */
Object *member_reflect_field(Thread *t, const Field *field);
Object *member_reflect_method(Thread *t, const Method *method);

/* What a Field, and a Method or Constructor, stand for. Neither collects. */
const Field *member_field(const Thread *t, const Object *reflected);
const Method *member_method(const Thread *t, const Object *reflected);

/* Whether a final field cannot be set even through reflection. */
bool member_is_trusted_final(const Field *field);

#endif
