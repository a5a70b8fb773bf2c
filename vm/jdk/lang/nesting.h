/* nesting.h: what a class's place among inner classes says about it. */
#ifndef VM_JDK_LANG_NESTING_H
#define VM_JDK_LANG_NESTING_H

#include "runtime/types.h"

/* What Class.getModifiers returns. */
uint16_t nesting_modifiers(const Class *cls);

#endif
