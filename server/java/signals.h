/* signals.h: treats this process's signals as the program's.
 *
 * Those that the program handles are passed on through the server, whose socket `server` is. Any
 * other has its usual effect here, and the isolate follows: it is killed, or stopped. */
#ifndef SERVER_JAVA_SIGNALS_H
#define SERVER_JAVA_SIGNALS_H

#include <stdbool.h>
#include <stdint.h>

/* From the first on, signals wait for signals_take. It fails with errno set. The second undoes it,
 * even then, for a program that has not begun. */
bool signals_hold(void);
void signals_release(void);

/* Readable while a signal waits. */
int signals_fd(void);

/* Acts on all that wait. True if SIGCHLD was among them. */
bool signals_take(int server);

/* For CALLER_BEGIN, CALLER_HANDLE and CALLER_AWAIT_FOREGROUND. The last two return the answer. */
void signals_begin(bool are_reduced);
int32_t signals_handle(int number, int32_t handler);
int32_t signals_await_foreground(int server);

#endif
