/* heap.h: `atoll heap`: what fills an isolate's heap, and dumps of it. */
#ifndef SERVER_CLIENT_HEAP_H
#define SERVER_CLIENT_HEAP_H

#include "server/arguments/command.h"

CommandMain command_heap;

#endif
