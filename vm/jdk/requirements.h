/* requirements.h: the members of JDK classes that the VM's C code takes for granted.
 *
 * requirements.c lists every member that is looked up without a check: by JDK_FIELD and the related
 * macros, native_static, class_declared_field or class_declared_method. A JDK that lacks one is
 * refused at start-up. The other ways to name a class or a method throw a Java error if it is
 * missing. */
#ifndef VM_JDK_REQUIREMENTS_H
#define VM_JDK_REQUIREMENTS_H

#include "atoll.h"

/* Checks the open image. */
bool requirements_check(AtollError *error);

/* Whether files have birth times, which the library supports on Linux only in later updates. */
bool requirements_has_birth_times(void);

#endif
