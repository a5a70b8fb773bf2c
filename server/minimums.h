/* minimums.h: the least of each ulimit with which a command can work. Below it, the first thing to
 * fail would seldom name the cause. docs/install.md has the figures too. */
#ifndef SERVER_MINIMUMS_H
#define SERVER_MINIMUMS_H

#include "vm/atoll.h"

typedef enum { TO_RUN, TO_SERVE } Aim;

bool minimums_check(Aim aim, AtollError *error);

#endif
