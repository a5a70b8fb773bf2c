/* The native half of Linked.java. It is linked against the JDK's libjvm, libjava and libverify. */
#include <dlfcn.h>
#include <stdio.h>
#include <string.h>

#define CLASS Linked
#include "shorthand.h"

int jio_snprintf(char *text, size_t capacity, const char *format, ...);
jlong JVM_CurrentTimeMillis(JNIEnv *env, jclass ignored);
jobjectArray JVM_GetAllThreads(JNIEnv *env);
jstring JNU_NewStringPlatform(JNIEnv *env, const char *text);
const char *JNU_GetStringPlatformChars(JNIEnv *env, jstring string, jboolean *is_copy);
void JNU_ReleaseStringPlatformChars(JNIEnv *env, jstring string, const char *text);
void JNU_ThrowByName(JNIEnv *env, const char *name, const char *message);

const char *sqlite3_libversion(void);
const char *event_get_version(void);
const char *jansson_version_str(void);

static jint status_in_constructor = JNI_ERR;

__attribute__((constructor)) static void construct(void)
{
    JavaVM *vm = NULL;
    if (JNI_GetCreatedJavaVMs(&vm, 1, &(jsize){0}) == JNI_OK && vm)
        status_in_constructor = (*vm)->GetEnv(vm, &(void *){NULL}, JNI_VERSION_1_8);
}

static jboolean finds_this_vm(JNIEnv *env, jint (*get_created)(JavaVM **, jsize, jsize *))
{
    JavaVM *own = NULL;
    JavaVM *found[2] = {NULL, NULL};
    jsize count = 0;
    JNI(GetJavaVM, &own);
    return get_created && get_created(found, 2, &count) == JNI_OK && count == 1 && found[0] == own;
}

STATIC_NATIVE(jstring, invocation)
{
    char text[256];
    jsize count = 0;
    JavaVMInitArgs args = {.version = JNI_VERSION_1_8};
    jint counted = JNI_GetCreatedJavaVMs(NULL, 0, &count);
    snprintf(text, sizeof text, "%d %d, %d %d, %d %d", status_in_constructor,
             finds_this_vm(env, JNI_GetCreatedJavaVMs), counted, count,
             JNI_GetDefaultJavaVMInitArgs(&args),
             JNI_GetDefaultJavaVMInitArgs(&(JavaVMInitArgs){.version = 0x70000}));
    return JNI(NewStringUTF, text);
}

STATIC_NATIVE(jint, createVm)
{
    JavaVMInitArgs args = {.version = JNI_VERSION_1_8};
    return JNI_CreateJavaVM(&(JavaVM *){NULL}, &(void *){NULL}, &args);
}

/* A path of null stands for the libraries that are there already. */
STATIC_NATIVE(jboolean, findsVm, jstring path)
{
    const char *text = path ? JNI(GetStringUTFChars, path, NULL) : NULL;
    void *library = path ? dlopen(text, RTLD_NOW) : RTLD_DEFAULT;
    if (path)
        JNI(ReleaseStringUTFChars, path, text);
    if (path && !library)
        return JNI_FALSE;
    jboolean is_found = finds_this_vm(env, dlsym(library, "JNI_GetCreatedJavaVMs"));
    if (library)
        dlclose(library);
    return is_found;
}

STATIC_NATIVE(jstring, helpers, jstring given)
{
    char text[256];
    char cut[4];
    const char *platform = JNU_GetStringPlatformChars(env, given, NULL);
    int fitted = jio_snprintf(cut, sizeof cut, "%d", 123);
    int overflowed = jio_snprintf(cut, sizeof cut, "%d", 4567);
    jio_snprintf(text, sizeof text, "%s %zu %d %d %s", platform, strlen(platform), fitted,
                 overflowed, cut);
    JNU_ReleaseStringPlatformChars(env, given, platform);
    return JNU_NewStringPlatform(env, text);
}

STATIC_NATIVE(jlong, millis)
{
    return JVM_CurrentTimeMillis(env, NULL);
}

STATIC_NATIVE(void, fail)
{
    JNU_ThrowByName(env, "java/io/IOException", "by name");
}

/* For tests/unsupported. */
JNIEXPORT jobjectArray Java_Uses_callHotSpot(JNIEnv *env, UNUSED jclass holder)
{
    return JVM_GetAllThreads(env);
}

STATIC_NATIVE(jstring, fileName)
{
    Dl_info info = {0};
    dladdr((void *)construct, &info);
    return JNI(NewStringUTF, info.dli_fname);
}

/* Only this library's own search path leads to the file. */
STATIC_NATIVE(jboolean, opensNeighbour)
{
    return dlopen("libjni_probe.so", RTLD_NOW) != NULL;
}

STATIC_NATIVE(jstring, versions)
{
    char text[256];
    snprintf(text, sizeof text, "%s, %s, %s", sqlite3_libversion(), event_get_version(),
             jansson_version_str());
    return JNI(NewStringUTF, text);
}

/* After this, the library counts as one that is linked into the process under the name "inner". */
STATIC_NATIVE(void, becomeGlobal)
{
    dlopen("libjni_linked.so", RTLD_NOW | RTLD_GLOBAL);
}

static jboolean is_inner_loaded;

JNIEXPORT jint JNI_OnLoad_inner(UNUSED JavaVM *vm, UNUSED void *reserved)
{
    is_inner_loaded = JNI_TRUE;
    return JNI_VERSION_1_8;
}

STATIC_NATIVE(jboolean, isInnerLoaded)
{
    return is_inner_loaded;
}
