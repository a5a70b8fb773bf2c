/* The threads that run no Java code. */
#include <pthread.h>

#include "atoll.h"

/* The default follows `ulimit -s`, which may be tiny or vast. Below 2 MiB, a stack also has no room
 * for a huge page. */
enum { STACK_BYTES = 1536 * 1024 };

int atoll_thread_create(pthread_t *thread, void *(*run)(void *), void *argument)
{
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, STACK_BYTES);
    int error = pthread_create(thread, &attributes, run, argument);
    pthread_attr_destroy(&attributes);
    return error;
}
