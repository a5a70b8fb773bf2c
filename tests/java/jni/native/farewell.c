/* The native half of Farewell.java. */
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#define CLASS Farewell
#include "shorthand.h"

static JavaVM *vm;
static _Atomic int is_destroyed;
static _Atomic int waiting;

static void at_exit(void)
{
    printf("atexit: GetEnv gives %d\n", (*vm)->GetEnv(vm, &(void *){NULL}, JNI_VERSION_1_8));
    usleep(50000); /* A call that had begun before may end meanwhile. */
    is_destroyed = 1;
    usleep(50000);
}

__attribute__((destructor)) static void destruct(void)
{
    printf("destructor, with no end of line");
}

STATIC_NATIVE(void, prepare)
{
    JNI(GetJavaVM, &vm);
    atexit(at_exit);
    FILE *file = fopen("out/unclosed", "w");
    if (file)
        fputs("flushed at the exit\n", file);
}

STATIC_NATIVE(void, use)
{
    if (is_destroyed)
        abort();
}

/* As some libraries do, it takes an interruption or an exception for a fatal error. */
STATIC_NATIVE(void, serve, jobject runnable)
{
    waiting++;
    while (usleep(1000) == 0 && !JNI(ExceptionCheck))
        if (runnable)
            run(env, runnable);
    abort();
}

STATIC_NATIVE(jint, waiting)
{
    return waiting;
}

/* Leaves no thread of the program that could see to the signal. */
STATIC_NATIVE(void, awaitTermination)
{
    kill(getpid(), SIGTERM);
    for (;;)
        pause();
}
