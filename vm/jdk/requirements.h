/* requirements.h: the members of JDK classes that the VM's C code takes for granted.
 *
 * Whatever JDK_FIELD and its kin, native_static, or an unchecked class_declared_field or
 * class_declared_method looks up is listed in requirements.c, and a JDK that lacks any of it is
 * refused at start-up. The other ways to name a class or a method throw a Java error. */
#ifndef VM_JDK_REQUIREMENTS_H
#define VM_JDK_REQUIREMENTS_H

#include "atoll.h"

/* Checks the open image. */
bool requirements_check(AtollError *error);

/* Whether files have birth times, which the library supports on Linux only in later updates. */
bool requirements_has_birth_times(void);

#endif
