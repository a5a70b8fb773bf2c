/* make_home.h: `atoll home`, which makes a folder that works as JAVA_HOME for any JDK. */
#ifndef SERVER_MAKE_HOME_H
#define SERVER_MAKE_HOME_H

#include "server/arguments/command.h"

CommandMain command_home;

#endif
