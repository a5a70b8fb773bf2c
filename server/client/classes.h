/* classes.h: `atoll classes`: where an isolate's start-up time went. */
#ifndef SERVER_CLIENT_CLASSES_H
#define SERVER_CLIENT_CLASSES_H

#include "server/arguments/command.h"

CommandMain command_classes;

#endif
