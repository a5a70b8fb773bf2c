/* control.h: `atoll gc`, `hibernate`, `restart` and `unload`: acting on isolates. */
#ifndef SERVER_CLIENT_CONTROL_H
#define SERVER_CLIENT_CONTROL_H

#include "server/arguments/command.h"

CommandMain command_gc, command_hibernate, command_restart, command_unload;

#endif
