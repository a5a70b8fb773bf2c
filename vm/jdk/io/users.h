/* users.h: the system's database of users. */
#ifndef VM_JDK_IO_USERS_H
#define VM_JDK_IO_USERS_H

#include "jdk/io/system.h"

/* A user's name in scratch memory, or NULL with errno set. May collect. */
const char *user_name(Thread *t, uid_t user);

#endif
