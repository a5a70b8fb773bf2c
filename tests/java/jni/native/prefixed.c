/* The native half of Prefixed.java. */
#define CLASS Prefixed_00024Subject
#include "shorthand.h"

STATIC_NATIVE(jint, named)
{
    return 1;
}

static jint registered(UNUSED JNIEnv *env, UNUSED jclass holder)
{
    return 2;
}

STATIC_NATIVE(jint, register)
{
    return JNI(RegisterNatives, holder, &(JNINativeMethod){"registered", "()I", registered}, 1);
}
