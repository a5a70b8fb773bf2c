/* java.h: `atoll java`, which has the server run a command that was written for java. */
#ifndef SERVER_JAVA_JAVA_H
#define SERVER_JAVA_JAVA_H

#include "server/arguments/command.h"
#include "server/java/home.h"

/* run stands for `atoll run`. It gets java's arguments if the server is not to run the command. */
int java_main(const JavaHome *home, CommandMain *run, int argc, char **argv);

#endif
