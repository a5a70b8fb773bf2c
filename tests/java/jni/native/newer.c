/* The native half of NewerFunctions.java. The jni.h of 17 does not have those functions. */
#define CLASS NewerFunctions
#include "shorthand.h"

enum { IS_VIRTUAL_THREAD = 234, GET_STRING_UTF_LENGTH_AS_LONG };

typedef void Function(void);

static Function *slot(JNIEnv *env, int number)
{
    return ((Function *const *)*env)[number];
}

STATIC_NATIVE(jint, version)
{
    return JNI(GetVersion);
}

STATIC_NATIVE(jint, ask, jint version)
{
    JavaVM *vm = NULL;
    void *other = NULL;
    JNI(GetJavaVM, &vm);
    return (*vm)->GetEnv(vm, &other, version);
}

STATIC_NATIVE(jboolean, isVirtual, jobject object)
{
    return ((jboolean(*)(JNIEnv *, jobject))slot(env, IS_VIRTUAL_THREAD))(env, object);
}

STATIC_NATIVE(jlong, utfLength, jstring text)
{
    return ((jlong(*)(JNIEnv *, jstring))slot(env, GET_STRING_UTF_LENGTH_AS_LONG))(env, text);
}

STATIC_NATIVE(jobject, buffer, jlong capacity)
{
    static char memory[8];
    return JNI(NewDirectByteBuffer, memory, capacity);
}
