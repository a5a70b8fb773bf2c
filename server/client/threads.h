/* threads.h: `atoll threads`: what an isolate's threads are doing. */
#ifndef SERVER_CLIENT_THREADS_H
#define SERVER_CLIENT_THREADS_H

#include "server/arguments/command.h"

CommandMain command_threads;

#endif
