/* refusal.h: telling the host why the VM cannot do what it asks. */
#ifndef VM_RUNTIME_REFUSAL_H
#define VM_RUNTIME_REFUSAL_H

#include <stdio.h>

#include "atoll.h"

/* Formats the error's message, and evaluates to false. */
#define REFUSE(error, ...) (snprintf((error)->message, sizeof(error)->message, __VA_ARGS__), false)

#endif
