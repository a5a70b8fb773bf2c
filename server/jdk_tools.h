/* jdk_tools.h: answers jstack, jcmd, jmap and whatever else tries to attach to a server.
 *
 * Such a tool leaves a file, sends SIGQUIT, and waits ten seconds for a socket to appear. Here one
 * appears for a single request. A thread dump is the only one that is granted, and any other is
 * refused with the reason, to the tool and on standard error. */
#ifndef SERVER_JDK_TOOLS_H
#define SERVER_JDK_TOOLS_H

#include <stdbool.h>
#include <stdio.h>

typedef void DumpPrinter(FILE *out, void *context);

/* Call after a SIGQUIT: whether it came from such a tool. */
bool jdk_tools_are_asking(void);

/* Call after a SIGQUIT. False if the signal did not come from a tool. Waits some seconds for the
 * tool. */
bool jdk_tools_answer(DumpPrinter *print_dump, void *context);

/* From 25 on, a tool sends its SIGQUIT only to a process that /proc shows with a handler for it.
 * This installs one that does nothing, for a process that blocks the signal and waits for it. */
void jdk_tools_invite(void);

#endif
