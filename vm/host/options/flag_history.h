/* flag_history.h: the flags of flag_table.h that a later release of OpenJDK has dropped. */
#ifndef VM_HOST_OPTIONS_FLAG_HISTORY_H
#define VM_HOST_OPTIONS_FLAG_HISTORY_H

#include <stdbool.h>
#include <stddef.h>

bool flag_is_dropped(const char *name, size_t length, int release);

/* Whether that release lacks the flag, but only warns of it. flag_table.h may lack it too. */
bool flag_is_obsolete(const char *name, size_t length, int release);

#endif
