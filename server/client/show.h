/* show.h: `atoll ps` and `atoll inspect`: reading about isolates. */
#ifndef SERVER_CLIENT_SHOW_H
#define SERVER_CLIENT_SHOW_H

#include "server/arguments/command.h"

CommandMain command_ps, command_inspect;

#endif
