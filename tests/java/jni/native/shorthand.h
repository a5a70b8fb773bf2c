/* Shorthand for the tests' native methods. Define CLASS first, as the name of their class. */
#ifndef TESTS_JAVA_JNI_NATIVE_SHORTHAND_H
#define TESTS_JAVA_JNI_NATIVE_SHORTHAND_H

#include <jni.h>

#define UNUSED __attribute__((unused))
#define JOINED_NAME(holder, name) Java_##holder##_##name
#define NATIVE_NAME(holder, name) JOINED_NAME(holder, name)
#define STATIC_NATIVE(type, name, ...)                                                 \
    JNIEXPORT type NATIVE_NAME(CLASS, name)(UNUSED JNIEnv * env, UNUSED jclass holder, \
                                            ##__VA_ARGS__)
#define JNI(function, ...) (*env)->function(env __VA_OPT__(, ) __VA_ARGS__)

static inline void run(JNIEnv *env, jobject runnable)
{
    JNI(CallVoidMethod, runnable, JNI(GetMethodID, JNI(GetObjectClass, runnable), "run", "()V"));
}

#endif
