/* logs.h: `atoll logs`: the output of one isolate, or of all. */
#ifndef SERVER_CLIENT_LOGS_H
#define SERVER_CLIENT_LOGS_H

#include "server/arguments/command.h"

CommandMain command_logs;

#endif
