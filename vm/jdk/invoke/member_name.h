/* member_name.h: what a java.lang.invoke.MemberName stands for.
 *
 * Its injected target holds the member's class id and index, and its clazz keeps that class
 * loaded. */
#ifndef VM_JDK_INVOKE_MEMBER_NAME_H
#define VM_JDK_INVOKE_MEMBER_NAME_H

#include "runtime/library.h"

#define METHOD_HANDLE_NATIVES "java/lang/invoke/MethodHandleNatives"

/* Makes a MemberName stand for a method of a linked class. May collect; false means that an
 * exception is pending. */
bool member_name_init_method(Thread *t, Handle member, const Method *method);

/* Resolves the member that a constant of from's names, only for the errors that this throws. */
bool member_name_check(Thread *t, const Class *from, HandleRef ref);

/* The method of a resolved MemberName. Never collects. */
const Method *member_name_method(const Object *member);

#endif
