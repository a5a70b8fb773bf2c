/* properties.h: system properties, in a template and in an isolate that starts from one. */
#ifndef VM_JDK_CORE_PROPERTIES_H
#define VM_JDK_CORE_PROPERTIES_H

#include "runtime/options.h"
#include "runtime/types.h"

/* How far a template boots. The module system's boot opens the files on a module path, which a
 * template cannot hold; and warming up does not pay for a single program. */
typedef enum { BOOT_BEFORE_MODULES, BOOT_COLD, BOOT_WARM } BootStage;

/* For the options of an isolate, and for those of its template. */
BootStage properties_boot_stage(const Options *options);

/* Adds the isolate's own properties to the template's. False means an exception is pending. */
bool properties_install(Thread *t);

/* The value of a property, or NULL. May collect. */
Object *properties_get(Thread *t, const char *key);

#endif
