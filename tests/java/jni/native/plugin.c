/* A library for Loading.java, which says what happens to it. The property "plugin" tells JNI_OnLoad
 * what to do. */
#include <stdio.h>

#define CLASS Loading_00024Plugin
#include "shorthand.h"

int needed_count(void);

static void say(const char *text)
{
    puts(text);
    fflush(stdout);
}

__attribute__((constructor)) static void construct(void)
{
    say("constructed");
}

__attribute__((destructor)) static void destruct(void)
{
    say("destructed");
}

JNIEXPORT jint JNI_OnLoad(JavaVM *vm, UNUSED void *reserved)
{
    JNIEnv *env = NULL;
    (*vm)->GetEnv(vm, (void **)&env, JNI_VERSION_1_8);
    jclass integer = JNI(FindClass, "java/lang/Integer");
    jmethodID get =
        JNI(GetStaticMethodID, integer, "getInteger", "(Ljava/lang/String;)Ljava/lang/Integer;");
    jobject version = JNI(CallStaticObjectMethod, integer, get, JNI(NewStringUTF, "plugin"));
    if (version)
        return JNI(CallIntMethod, version, JNI(GetMethodID, integer, "intValue", "()I"));
    JNI(ThrowNew, JNI(FindClass, "java/lang/IllegalStateException"), "not today");
    return JNI_VERSION_1_8;
}

JNIEXPORT void JNI_OnUnload(UNUSED JavaVM *vm, UNUSED void *reserved)
{
    say("unloaded");
}

STATIC_NATIVE(jint, count)
{
    static jint count;
    return 100 * ++count + needed_count();
}
