/* serve.h: `atoll serve`: the process around the server: its limits, signals and event loop. */
#ifndef SERVER_SERVE_H
#define SERVER_SERVE_H

#include "server/arguments/command.h"

CommandMain command_serve;

#endif
