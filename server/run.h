/* run.h: `atoll run`: one isolate in the foreground, standing in for `java`. */
#ifndef SERVER_RUN_H
#define SERVER_RUN_H

#include "server/arguments/command.h"
#include "server/arguments/jdk_wish.h"

CommandMain command_run;

/* Those that the wish leaves to choose from, the default first. */
bool run_find_jdks(JdkWish wish, AtollJdks *jdks, AtollError *error);

#endif
