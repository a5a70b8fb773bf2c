/* The native half of Probe.java. */
#include <pthread.h>
#include <stdio.h>
#include <string.h>

#define CLASS Probe
#include "shorthand.h"

static JavaVM *java_vm;
static jobject global;
static jweak weak;

static jint registered(UNUSED JNIEnv *env, UNUSED jclass holder, jint value)
{
    return -value;
}

JNIEXPORT jint JNI_OnLoad(JavaVM *vm, UNUSED void *reserved)
{
    JNIEnv *env = NULL;
    JNINativeMethod method = {"registered", "(I)I", (void *)registered};
    java_vm = vm;
    if ((*vm)->GetEnv(vm, (void **)&env, JNI_VERSION_1_8) != JNI_OK)
        return JNI_ERR;
    JNI(RegisterNatives, JNI(FindClass, "Probe"), &method, 1);
    return JNI_VERSION_1_8;
}

STATIC_NATIVE(jint, count)
{
    static jint count;
    return ++count;
}

STATIC_NATIVE(jint, emptyEntries)
{
    enum { RESERVED = 4 };
    void *const *entries = (void *const *)*env;
    jint count = 0;
    for (size_t i = RESERVED; i < sizeof **env / sizeof *entries; i++)
        count += !entries[i];
    return count;
}

STATIC_NATIVE(jstring, many, jboolean z, jbyte b, jchar c, jshort s, jint i, jlong j, jfloat f,
              jdouble d, jobject null, jdouble d2, jfloat f2, jlong j2)
{
    char text[256];
    snprintf(text, sizeof text, "%d %d %d %d %d %ld %g %g %d %g %g %ld", z, b, c, s, i, (long)j, f,
             d, !null, d2, f2, (long)j2);
    return JNI(NewStringUTF, text);
}

/* More of each kind than there are registers for, and than a short call puts on the stack. */
STATIC_NATIVE(jstring, most, jbyte a, jfloat b, jshort c, jdouble d, jchar e, jfloat f, jlong g,
              jdouble h, jbyte i, jfloat j, jshort k, jdouble l, jchar m, jfloat n, jlong o,
              jdouble p, jboolean q, jfloat r, jint s, jdouble t, jstring u, jfloat v, jint w)
{
    char text[256];
    snprintf(text, sizeof text,
             "%d %g %d %g %d %g %ld %g %d %g %d %g %d %g %ld %g %d %g %d %g %d %g %d", a, b, c, d,
             e, f, (long)g, h, i, j, k, l, m, n, (long)o, p, q, r, s, t, JNI(GetStringLength, u), v,
             w);
    return JNI(NewStringUTF, text);
}

STATIC_NATIVE(jclass, find, jstring name)
{
    const char *text = JNI(GetStringUTFChars, name, NULL);
    jclass found = JNI(FindClass, text);
    JNI(ReleaseStringUTFChars, name, text);
    return found;
}

STATIC_NATIVE(jbyte, over_1loaded_000e9__I, jint value)
{
    return (jbyte)value;
}

STATIC_NATIVE(jfloat, over_1loaded_000e9___3Ljava_lang_String_2, jobjectArray array)
{
    return (jfloat)JNI(GetArrayLength, array) / 4;
}

JNIEXPORT void Java_Probe_fields(JNIEnv *env, jobject self)
{
    jclass holder = JNI(GetObjectClass, self);
    jfieldID small = JNI(GetFieldID, holder, "small", "S");
    jfieldID real = JNI(GetStaticFieldID, holder, "real", "D");
    jfieldID text = JNI(GetFieldID, holder, "text", "Ljava/lang/Object;");
    JNI(SetShortField, self, small, (jshort)(JNI(GetShortField, self, small) * 2));
    JNI(SetStaticDoubleField, holder, real, JNI(GetStaticDoubleField, holder, real) / 2);
    JNI(SetObjectField, self, text, JNI(ToReflectedField, holder, small, JNI_FALSE));
}

STATIC_NATIVE(jobjectArray, calls, jclass derived)
{
    const char *mixed = "(BJFLjava/lang/Object;D)Ljava/lang/String;";
    jmethodID name = JNI(GetMethodID, holder, "toString", "()Ljava/lang/String;");
    jmethodID join = JNI(GetStaticMethodID, holder, "join", mixed);
    jobject object = JNI(NewObject, derived, JNI(GetMethodID, derived, "<init>", "(S)V"), -9);
    jvalue args[] = {{.b = -1}, {.j = -2}, {.f = 3}, {.l = object}, {.d = 5}};
    jobjectArray results = JNI(NewObjectArray, 6, JNI(FindClass, "java/lang/Object"), holder);
    JNI(SetObjectArrayElement, results, 0, JNI(CallObjectMethod, object, name));
    JNI(SetObjectArrayElement, results, 1, JNI(CallNonvirtualObjectMethod, object, holder, name));
    JNI(SetObjectArrayElement, results, 2,
        JNI(CallStaticObjectMethod, holder, join, -1, (jlong)-2, 3.0, object, 5.0));
    JNI(SetObjectArrayElement, results, 3, JNI(CallStaticObjectMethodA, holder, join, args));
    JNI(SetObjectArrayElement, results, 4, JNI(ToReflectedMethod, holder, join, JNI_TRUE));
    return results;
}

STATIC_NATIVE(jobject, invoke, jobject method, jobject receiver)
{
    return JNI(CallObjectMethod, receiver, JNI(FromReflectedMethod, method));
}

STATIC_NATIVE(jstring, strings, jstring text)
{
    char bytes[256];
    jchar chars[2];
    const char *utf = JNI(GetStringUTFChars, text, NULL);
    JNI(GetStringRegion, text, 1, 2, chars);
    int length =
        snprintf(bytes, sizeof bytes, "%s %zu %d %d %x %x ", utf, strlen(utf),
                 JNI(GetStringUTFLength, text), JNI(GetStringLength, text), chars[0], chars[1]);
    JNI(GetStringUTFRegion, JNI(NewString, chars, 2), 0, 2, bytes + length);
    JNI(ReleaseStringUTFChars, text, utf);
    return JNI(NewStringUTF, bytes);
}

STATIC_NATIVE(jlongArray, arrays, jintArray array)
{
    jint *elements = JNI(GetIntArrayElements, array, NULL);
    elements[0] = 10;
    JNI(ReleaseIntArrayElements, array, elements, JNI_COMMIT);
    elements[1] = 20;
    JNI(ReleaseIntArrayElements, array, elements, JNI_ABORT);
    elements = JNI(GetPrimitiveArrayCritical, array, NULL);
    elements[2] = 30;
    JNI(ReleasePrimitiveArrayCritical, array, elements, 0);
    jint pair[2];
    JNI(GetIntArrayRegion, array, 1, 2, pair);
    jlongArray result = JNI(NewLongArray, 3);
    JNI(SetLongArrayRegion, result, 1, 2, (jlong[]){pair[0], pair[1]});
    return result;
}

STATIC_NATIVE(jobject, buffer, jobject from)
{
    static char memory[8];
    jlong capacity = JNI(GetDirectBufferCapacity, from);
    if (capacity < 0)
        return NULL;
    memcpy(memory, JNI(GetDirectBufferAddress, from), capacity);
    return JNI(NewDirectByteBuffer, memory, capacity);
}

STATIC_NATIVE(void, fail, jint how, jobject object)
{
    jint unused = 0;
    if (how == 0)
        JNI(ThrowNew, JNI(FindClass, "java/io/IOException"), "thrown");
    else if (how == 1)
        JNI(FindClass, "no/Such");
    else if (how == 2)
        JNI(GetMethodID, holder, "count", "()I");
    else if (how == 3)
        JNI(GetFieldID, holder, "small", "I");
    else if (how == 4)
        JNI(GetIntArrayRegion, JNI(NewIntArray, 2), 2, 1, &unused);
    else if (how == 5)
        JNI(SetObjectArrayElement, JNI(NewObjectArray, 1, holder, NULL), 0, object);
    else if (how == 6)
        JNI(MonitorExit, object);
    else if (how == 7)
        JNI(AllocObject, JNI(FindClass, "java/lang/Number"));
    else
        JNI(RegisterNatives, holder, &(JNINativeMethod){"main", "([Ljava/lang/String;)V", &unused},
            1);
}

STATIC_NATIVE(jthrowable, catching, jobject runnable)
{
    JNI(MonitorEnter, runnable);
    run(env, runnable);
    JNI(MonitorExit, runnable);
    jthrowable thrown = JNI(ExceptionCheck) ? JNI(ExceptionOccurred) : NULL;
    JNI(ExceptionClear);
    return thrown;
}

/* Makes many references, of which only the last of each frame outlives the collections. */
STATIC_NATIVE(jobject, locals, jobject collect)
{
    jobject kept = NULL;
    for (int frame = 0; frame < 3; frame++) {
        JNI(PushLocalFrame, 1000);
        for (int i = 0; i < 1000; i++) {
            JNI(DeleteLocalRef, JNI(NewLocalRef, collect));
            kept = JNI(NewStringUTF, "kept");
        }
        run(env, collect);
        kept = JNI(PopLocalFrame, kept);
    }
    return JNI(GetObjectRefType, kept) == JNILocalRefType ? kept : NULL;
}

STATIC_NATIVE(void, keep, jobject strongly, jobject weakly)
{
    JNI(DeleteGlobalRef, global);
    global = JNI(NewGlobalRef, strongly);
    if (weakly)
        weak = JNI(NewWeakGlobalRef, weakly);
}

STATIC_NATIVE(jobject, kept, jboolean weakly)
{
    return JNI(NewLocalRef, weakly ? weak : global);
}

static void *run_attached(void *runnable)
{
    JNIEnv *env = NULL;
    JavaVMAttachArgs args = {JNI_VERSION_1_8, "attached", NULL};
    if ((*java_vm)->GetEnv(java_vm, (void **)&env, JNI_VERSION_1_8) != JNI_EDETACHED ||
        (*java_vm)->AttachCurrentThread(java_vm, (void **)&env, &args) != JNI_OK)
        return NULL;
    run(env, runnable);
    (*java_vm)->DetachCurrentThread(java_vm);
    return NULL;
}

STATIC_NATIVE(void, inNativeThread, jobject runnable)
{
    pthread_t thread;
    jobject shared = JNI(NewGlobalRef, runnable);
    if (pthread_create(&thread, NULL, run_attached, shared) == 0)
        pthread_join(thread, NULL);
    JNI(DeleteGlobalRef, shared);
}

STATIC_NATIVE(jclass, define, jobject loader, jbyteArray bytes)
{
    jbyte *elements = JNI(GetByteArrayElements, bytes, NULL);
    jclass defined = JNI(DefineClass, NULL, loader, elements, JNI(GetArrayLength, bytes));
    JNI(ReleaseByteArrayElements, bytes, elements, JNI_ABORT);
    return defined;
}
