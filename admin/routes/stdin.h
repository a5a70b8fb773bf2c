/* stdin.h: bytes for the standard input of an isolate that was loaded with input=true. */
#ifndef ADMIN_ROUTES_STDIN_H
#define ADMIN_ROUTES_STDIN_H

#include "admin/routes/call.h"

CallStep route_stdin;

#endif
