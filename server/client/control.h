/* control.h: `atoll gc`, `atoll restart` and `atoll unload`: acting on isolates. */
#ifndef SERVER_CLIENT_CONTROL_H
#define SERVER_CLIENT_CONTROL_H

#include "server/arguments/command.h"

CommandMain command_gc, command_restart, command_unload;

#endif
