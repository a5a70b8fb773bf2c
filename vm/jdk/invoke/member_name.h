/* member_name.h: what a java.lang.invoke.MemberName stands for.
 *
 * A field that the VM injects, vm:target, holds the member's class id and index. The MemberName's
 * clazz field keeps that class loaded. */
#ifndef VM_JDK_INVOKE_MEMBER_NAME_H
#define VM_JDK_INVOKE_MEMBER_NAME_H

#include "runtime/library.h"

#define METHOD_HANDLE_NATIVES "java/lang/invoke/MethodHandleNatives"

/* Makes a MemberName stand for a method of a linked class. May collect; false means that an
 * exception is pending. */
bool member_name_init_method(Thread *t, Handle member, const Method *method);

/* Resolves the member named by a constant in the class `from`, only to throw any linkage error. */
bool member_name_check(Thread *t, const Class *from, HandleRef ref);

/* The method of a resolved MemberName. Never collects. */
const Method *member_name_method(const Object *member);

#endif
