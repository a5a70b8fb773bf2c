/* bind_at.h: binding a Unix socket to a path that is relative to some other directory. */
#ifndef VM_OS_BIND_AT_H
#define VM_OS_BIND_AT_H

#include <sys/un.h>

/* bind(2), as if folder were the working directory. The socket's name stays as it is given. */
int bind_at(const char *folder, int fd, const struct sockaddr_un *address);

#endif
