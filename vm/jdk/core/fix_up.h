/* fix_up.h: giving an isolate its own values in place of those that its template booted with. */
#ifndef VM_JDK_CORE_FIX_UP_H
#define VM_JDK_CORE_FIX_UP_H

#include "runtime/types.h"

/* Completes the boot. False with nothing pending means that it has said what is wrong. */
bool fix_up(Thread *t);

#endif
