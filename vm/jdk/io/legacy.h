/* legacy.h: what java.net's two older kinds of socket share.
 *
 * A program gets them with jdk.net.usePlainSocketImpl or jdk.net.usePlainDatagramSocketImpl.
 * Unlike channels, they leave time limits and the waking of blocked threads to native code.
 * Every function may collect, and fails with an exception pending. */
#ifndef VM_JDK_IO_LEGACY_H
#define VM_JDK_IO_LEGACY_H

#include "jdk/io/socket.h"

/* Constants of java.net.SocketOptions that need more than a row in a table. */
enum {
    OPTION_LOCAL_ADDRESS = 0x0f,
    OPTION_MULTICAST_ADDRESS = 0x10,
    OPTION_MULTICAST_LOOP = 0x12,
    OPTION_MULTICAST_INTERFACE = 0x1f,
    OPTION_TIMEOUT = 0x1006,
};

typedef struct {
    int32_t id;
    int level;
    int name;
    bool is_flag;
} LegacyOption;

const LegacyOption *legacy_option(Thread *t, int32_t id);

/* Returns result. If result is negative, throws a SocketException with errno's text and
 * `failure`. */
int64_t legacy_check(Thread *t, int64_t result, const char *failure);

/* The number in a FileDescriptor. Throws and returns -1 if the descriptor is null or closed. */
int legacy_require_open(Thread *t, const Object *descriptor);

/* A new socket of the isolate's usual family, or -1. */
int legacy_open(Thread *t, int type);

/* Returns the port that was bound, or -1. */
int legacy_bind(Thread *t, int fd, Handle inet, int port);

Object *legacy_local_inet(Thread *t, int fd);

/* The deadline for a timeout in milliseconds, where zero means no timeout. */
int64_t legacy_deadline(int32_t millis);

/* Waits until the socket is ready. If the time runs out first, the message says what timed out. */
bool legacy_await(Thread *t, int fd, short events, int64_t deadline, const char *action);

/* Closes the socket, or only retires it (see descriptor_retire), and fails any wait for it. */
void legacy_close(Thread *t, Handle descriptor, bool only_retires);

#endif
