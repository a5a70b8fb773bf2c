/* socket_swap.h: puts another socket under a descriptor that is in use.
 *
 * The caller keeps other threads from closing fd, or changing its place in an epoll set. A thread
 * that is waiting in accept(2) or poll(2) stays with the old socket until it is interrupted. */
#ifndef VM_OS_SOCKET_SWAP_H
#define VM_OS_SOCKET_SWAP_H

#include <stdbool.h>

/* A new TCP socket with the family and options of fd; or -1, with errno set. */
int socket_like(int fd);

/* Makes fd stand for the socket `other`, with the options, flags and epoll sets that fd has. Closes
 * other in any case. False, with errno set, if nothing has changed. */
bool socket_swap(int fd, int other);

/* Takes fd out of every epoll set. Closing it does that only if no copy is left anywhere. */
void socket_unwatch(int fd);

/* Options whose value is an int. SO_LINGER counts as one, with -1 for off. */
int socket_get_int(int fd, int level, int name, int *value);
int socket_set_int(int fd, int level, int name, int value);

/* The value of one; 0 if the socket has no such option. */
int socket_option(int fd, int level, int name);

/* All options that another socket needs in order to stand in for this one. */
enum { SOCKET_OPTION_COUNT = 25 };

typedef struct {
    int values[SOCKET_OPTION_COUNT];
} SocketOptions;

SocketOptions socket_options(int fd);
void socket_take_options(int fd, SocketOptions wanted);

#endif
