/* The native methods of Chatter.java. */
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#define CLASS Chatter
#include "../java/jni/native/shorthand.h"

static void at_exit(void)
{
    printf(", at exit");
}

STATIC_NATIVE(void, say, jint number)
{
    printf("C %d\n", number);
}

STATIC_NATIVE(void, leaveUnfinished)
{
    printf("unfinished");
    atexit(at_exit);
}

STATIC_NATIVE(void, fail)
{
    JNI(FatalError, "no luck");
}

STATIC_NATIVE(void, waitForEver)
{
    pause();
    abort();
}
