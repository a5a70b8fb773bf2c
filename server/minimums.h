/* minimums.h: the lowest value of each ulimit with which a command can work. They are checked
 * first, since the failure that a lower limit causes would seldom name it. docs/install.md has the
 * figures too. */
#ifndef SERVER_MINIMUMS_H
#define SERVER_MINIMUMS_H

#include "vm/atoll.h"

typedef enum { TO_RUN, TO_SERVE } Aim;

bool minimums_check(Aim aim, AtollError *error);

#endif
