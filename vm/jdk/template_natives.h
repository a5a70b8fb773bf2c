/* template_natives.h: the native methods that may run while a template is built.
 *
 * Whatever a template learns, all its isolates inherit. A native that is not listed may yield a
 * descriptor, an address, a random seed or something of one program's, so calling it there fails
 * the build. */
#ifndef VM_JDK_TEMPLATE_NATIVES_H
#define VM_JDK_TEMPLATE_NATIVES_H

#include <stdbool.h>

bool native_suits_template(const char *class_name, const char *name);

#endif
