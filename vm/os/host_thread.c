/* atoll_thread_create, which starts the threads that run no Java code. */
#include <errno.h>
#include <pthread.h>
#include <stdlib.h>

#include "atoll.h"
#include "os/own_threads.h"
#include "os/signal_stack.h"

/* The default stack size follows `ulimit -s`, which may be tiny or vast. Staying below 2 MiB also
 * keeps the kernel from backing the stack with a huge page. */
enum { STACK_BYTES = 1536 * 1024 };

typedef struct {
    void *(*run)(void *);
    void *argument;
} Start;

static void *begin(void *allocated)
{
    Start start = *(Start *)allocated;
    free(allocated);
    own_threads_enter();
    char signal_stack[SIGNAL_STACK_BYTES];
    signal_stack_offer(signal_stack);
    void *result = start.run(start.argument);
    signal_stack_withdraw(signal_stack);
    own_threads_leave();
    return result;
}

int atoll_thread_create(pthread_t *thread, void *(*run)(void *), void *argument)
{
    Start *start = malloc(sizeof *start);
    if (!start)
        return ENOMEM;
    *start = (Start){run, argument};
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, STACK_BYTES);
    int error = pthread_create(thread, &attributes, begin, start);
    pthread_attr_destroy(&attributes);
    if (error)
        free(start);
    return error;
}
