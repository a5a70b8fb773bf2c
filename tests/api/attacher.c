/* The native method of Dozer.java. */
#include <jni.h>
#include <pthread.h>
#include <unistd.h>

static JavaVM *vm;
static jclass dozer;

static void *keep_checking(void *unused)
{
    JNIEnv *env;
    pthread_setname_np(pthread_self(), "attached");
    (*vm)->AttachCurrentThreadAsDaemon(vm, (void **)&env, NULL);
    jmethodID check = (*env)->GetStaticMethodID(env, dozer, "check", "()V");
    while (!(*env)->ExceptionCheck(env)) {
        usleep(20000);
        (*env)->CallStaticVoidMethod(env, dozer, check);
    }
    (*vm)->DetachCurrentThread(vm);
    return unused;
}

JNIEXPORT void JNICALL Java_Dozer_attach(JNIEnv *env, jclass cls)
{
    pthread_t thread;
    (*env)->GetJavaVM(env, &vm);
    dozer = (*env)->NewGlobalRef(env, cls);
    if (pthread_create(&thread, NULL, keep_checking, NULL) == 0)
        pthread_detach(thread);
}
