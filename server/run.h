/* run.h: `atoll run`: one isolate in the foreground, standing in for `java`. */
#ifndef SERVER_RUN_H
#define SERVER_RUN_H

#include "server/arguments/command.h"

CommandMain command_run;

#endif
