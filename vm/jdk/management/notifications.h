/* notifications.h: the thread that tells a program's listeners about collections and thresholds. */
#ifndef VM_JDK_MANAGEMENT_NOTIFICATIONS_H
#define VM_JDK_MANAGEMENT_NOTIFICATIONS_H

#include "runtime/thread.h"

/* Its body, once it has its java.lang.Thread. Reports what began after `since`. */
void notifications_serve(Thread *t, int64_t since);

#endif
