/* agent.h: the JDK's management agent, which serves an isolate's beans to JMX clients. */
#ifndef VM_JDK_MANAGEMENT_AGENT_H
#define VM_JDK_MANAGEMENT_AGENT_H

#include "runtime/types.h"

/* Starts the agent if the options ask for it. False, with nothing but death pending, if it has
 * failed; the cause has then been printed. May collect. */
bool management_agent_start(Thread *t);

#endif
