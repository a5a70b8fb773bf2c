/* stand_in.h: has this process stand in for a program that the server has been asked to run. */
#ifndef SERVER_JAVA_STAND_IN_H
#define SERVER_JAVA_STAND_IN_H

#include "admin/java/protocol.h"

/* jdk_dir is the folder of the program's JDK if the caller speaks first, and otherwise -1. */
typedef void BeginHook(void *context, int jdk_dir);

/* Serves the line and passes on signals, after signals_hold, until there is an outcome. If the
 * server goes before the program has begun, that is OUTCOME_CLOSING; if the isolate fails first, or
 * takes too long and is_patient is false, OUTCOME_REFUSED. on_begin is called once it is certain
 * that the server runs the program. */
void stand_in(int server, int line, bool is_patient, BeginHook *on_begin, void *context,
              CommandOutcome *outcome);

#endif
