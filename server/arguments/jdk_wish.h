/* jdk_wish.h: the JDKs that a command like java's may use, by its --jdk and its environment. */
#ifndef SERVER_ARGUMENTS_JDK_WISH_H
#define SERVER_ARGUMENTS_JDK_WISH_H

#include "server/arguments/java_command.h"

/* The first that applies: --jdk with folders; Atoll's JAVA_HOME if it holds the launcher, with
 * ATOLL_JDK; ATOLL_JDK; JAVA_HOME. */
typedef struct {
    AtollJdkSearch search;
    int release; /* --jdk has named that one among them; or 0. */
} JdkWish;

/* launcher_home is NULL unless this process was started as bin/java. Does not need the VM. */
JdkWish jdk_wish(const JavaCommand *command, const char *launcher_home);

#endif
