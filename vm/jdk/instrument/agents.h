/* agents.h: an isolate's agents, and starting them, as java's libinstrument does.
 *
 * Unless noted, these run Java code, may collect, and fail with an exception pending. */
#ifndef VM_JDK_INSTRUMENT_AGENTS_H
#define VM_JDK_INSTRUMENT_AGENTS_H

#include "runtime/handle.h"

#define INSTRUMENTATION_CLASS "sun/instrument/InstrumentationImpl"

/* ROOT_AGENTS is a chain of Object[]s with these elements, in the order in which the agents came.
 * The last two are pairs: the first for the transformers that cannot retransform, and the second
 * for those that can. */
enum {
    AGENT_NEXT,
    AGENT_INSTRUMENTATION,
    AGENT_JAR,
    AGENT_IS_ACTIVE,                      /* Not null while there are any such transformers. */
    AGENT_PREFIXES = AGENT_IS_ACTIVE + 2, /* A String[], or null. */
    AGENT_LENGTH = AGENT_PREFIXES + 2,
};

/* The class library passes an agent's *token* to each of its natives. Never collects. */
Object *agents_find(const Thread *t, int64_t token);

static inline bool agents_can_retransform(int64_t token)
{
    return token & 1;
}

/* Calls the premain of each -javaagent. False if one has failed, and has said why. */
bool agents_start(Thread *t);

/* The numbers are those that an attaching tool knows. */
typedef enum {
    AGENT_STARTED,
    AGENT_HAS_BAD_JAR = 100,
    AGENT_IS_NOT_ON_CLASS_PATH,
    AGENT_HAS_FAILED,
} AgentOutcome;

/* Calls the agentmain of "JAR" or "JAR=OPTIONS". Prints what goes wrong, and leaves nothing but
 * death pending. */
AgentOutcome agents_attach(Thread *t, const char *argument);

/* Calls the agentmain of the Launcher-Agent-Class in the program's own jar. */
void agents_start_from_launcher(Thread *t, const char *jar);

void agents_extend_class_path(Thread *t, Handle path);

#endif
