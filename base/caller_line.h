/* caller_line.h: what an isolate asks of its caller, the process that has run `atoll java`.
 *
 * To the rest of the system the caller is the program: it has the id, the terminal, the process
 * group and the signals. So whatever depends on those is done by the caller, on request.
 *
 * The line is a pair of SOCK_SEQPACKET sockets. The server only passes one end on, and so never
 * holds the caller's streams. The first parcel (parcel.h) goes to the isolate: the caller's
 * descriptors, with their numbers as ints. All others are CallerRequests. One that is answered
 * brings a socket as its first descriptor, so that any number of threads can wait at once. The
 * answer is an int32_t: a result, or an errno value made negative. */
#ifndef BASE_CALLER_LINE_H
#define BASE_CALLER_LINE_H

#include <stdint.h>

typedef enum {
    /* The program takes signals from now on; with `detail`, as under -Xrs. Nothing of it has run,
     * and it will not unless this is delivered. There is an answer only for a caller that has
     * something to print first, which also gets the folder of the JDK. */
    CALLER_BEGIN,

    /* The program has closed or replaced the standard stream `subject`. There is no answer. */
    CALLER_RELEASE,

    /* Gives the signal `subject` the SignalHandler `detail`. The result is the one that it had. */
    CALLER_HANDLE,

    /* Starts a child, with the descriptors below. Its text holds terminated strings: the file,
     * `subject` arguments and `detail` variables. The result is its id. */
    CALLER_SPAWN,

    /* Waits for the child `subject`, and with `detail` reaps it. The result is as from
     * child_status. */
    CALLER_WAIT,

    /* Waits until job control lets the program read the terminal that is its input. */
    CALLER_AWAIT_FOREGROUND,

    CALLER_DETACH, /* As setsid(2). */
} CallerRequestKind;

typedef struct {
    uint32_t kind;
    int32_t subject;
    int32_t detail;
} CallerRequest;

/* The descriptors of CALLER_SPAWN, after the socket. */
enum { SPAWN_TEXT, SPAWN_DIRECTORY, SPAWN_STREAMS, SPAWN_FD_COUNT = SPAWN_STREAMS + 3 };

/* As jdk.internal.misc.Signal numbers them. */
typedef enum { HANDLER_REFUSED = -1, HANDLER_DEFAULT, HANDLER_IGNORE, HANDLER_JAVA } SignalHandler;

#endif
