/* jdk.h: which of the server's JDKs a run gets. The choice is made anew at each launch, from the
 * code that the run is about to read. Any thread may call. */
#ifndef ADMIN_SUPERVISOR_JDK_H
#define ADMIN_SUPERVISOR_JDK_H

#include "admin/jdks/choice.h"

/* `named` is the spec's jdk, or 0. Sets spec->release, if there is a JDK on the menu that can run
 * the program, and that takes its options. Waits for the disk. */
bool jdk_choose(const JdkMenu *menu, int named, AtollSpec *spec, AtollError *error);

/* Whether any release on the menu takes the spec's options. The error is the first one's. */
bool jdk_check_options(const JdkMenu *menu, const AtollSpec *spec, AtollError *error);

#endif
