/* The native methods of Crasher.java. */
#include <assert.h>
#include <jni.h>
#include <stdint.h>

static volatile int zero;

JNIEXPORT void JNICALL Java_Crasher_writeToNull(__attribute__((unused)) JNIEnv *env,
                                                __attribute__((unused)) jclass cls)
{
    *(volatile int *)(intptr_t)zero = 1;
}

JNIEXPORT jint JNICALL Java_Crasher_divide(__attribute__((unused)) JNIEnv *env,
                                           __attribute__((unused)) jclass cls, jint dividend)
{
    return dividend / zero;
}

JNIEXPORT void JNICALL Java_Crasher_trap(__attribute__((unused)) JNIEnv *env,
                                         __attribute__((unused)) jclass cls)
{
    __builtin_trap();
}

JNIEXPORT void JNICALL Java_Crasher_failAssertion(__attribute__((unused)) JNIEnv *env,
                                                  __attribute__((unused)) jclass cls)
{
    assert(zero);
}

JNIEXPORT jint JNICALL Java_Crasher_recurse(JNIEnv *env, jclass cls)
{
    volatile char frame[256];
    frame[0] = 1;
    return zero ? 0 : Java_Crasher_recurse(env, cls) + frame[0];
}
