/* template_natives.h: the native methods that may run while a template is built.
 *
 * All of a template's isolates inherit whatever a native returned to the template. A native that is
 * not listed may yield a descriptor, an address, a random seed or a value that belongs to one
 * program, so calling it makes the template fail. */
#ifndef VM_JDK_TEMPLATE_NATIVES_H
#define VM_JDK_TEMPLATE_NATIVES_H

#include <stdbool.h>

bool native_suits_template(const char *class_name, const char *name);

#endif
