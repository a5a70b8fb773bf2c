/* The native half of Citizen.java. */
#include <fcntl.h>
#include <locale.h>
#include <pthread.h>
#include <setjmp.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#define CLASS Citizen
#include "shorthand.h"

/* ---- The process ---- */

STATIC_NATIVE(jstring, context)
{
    char text[4096];
    char *directory = getcwd(NULL, 0);
    snprintf(text, sizeof text, "%d %s %s %s", getpid(), directory, getenv("LC_ALL"),
             setlocale(LC_CTYPE, NULL));
    free(directory);
    return JNI(NewStringUTF, text);
}

STATIC_NATIVE(jlong, allocate)
{
    return (jlong)strdup("text");
}

static jfieldID number_field(JNIEnv *env, jobject descriptor)
{
    return JNI(GetFieldID, JNI(GetObjectClass, descriptor), "fd", "I");
}

STATIC_NATIVE(void, openPipe, jobject from, jobject to)
{
    int ends[2] = {-1, -1};
    if (pipe2(ends, O_CLOEXEC) < 0)
        return;
    JNI(SetIntField, from, number_field(env, from), ends[0]);
    JNI(SetIntField, to, number_field(env, to), ends[1]);
}

STATIC_NATIVE(jint, writeTo, jobject descriptor)
{
    const char *text = "from C\n";
    return (jint)write(JNI(GetIntField, descriptor, number_field(env, descriptor)), text,
                       strlen(text));
}

/* ---- Threads ---- */

typedef struct {
    JavaVM *vm;
    JNIEnv *env;
    JavaVMAttachArgs args;
    jobject runnable;
    jboolean is_daemon;
} Visit;

static pthread_key_t visit_key;

/* As libraries do, it keeps the JNIEnv until the thread ends. */
static void end_visit(void *argument)
{
    Visit *visit = argument;
    run(visit->env, visit->runnable);
    if (!visit->is_daemon)
        (*visit->vm)->DetachCurrentThread(visit->vm);
}

static void *visit_java(void *argument)
{
    Visit *visit = argument;
    JavaVM *vm = visit->vm;
    if ((visit->is_daemon ? (*vm)->AttachCurrentThreadAsDaemon : (*vm)->AttachCurrentThread)(
            vm, (void **)&visit->env, &visit->args) != JNI_OK)
        return NULL;
    JNIEnv *env = visit->env;
    if (!visit->is_daemon)
        JNI(MonitorEnter, visit->runnable);
    run(env, visit->runnable);
    pthread_key_create(&visit_key, end_visit);
    pthread_setspecific(visit_key, visit);
    return NULL;
}

STATIC_NATIVE(void, visit, jobject group, jboolean is_daemon, jobject runnable)
{
    Visit visit = {.args = {JNI_VERSION_1_8, NULL, JNI(NewGlobalRef, group)},
                   .runnable = JNI(NewGlobalRef, runnable),
                   .is_daemon = is_daemon};
    pthread_t thread;
    JNI(GetJavaVM, &visit.vm);
    if (pthread_create(&thread, NULL, visit_java, &visit) == 0)
        pthread_join(thread, NULL);
}

static void visit_once_more(void *argument)
{
    Visit *visit = argument;
    if ((*visit->vm)->GetEnv(visit->vm, (void **)&visit->env, JNI_VERSION_1_8) == JNI_EDETACHED &&
        (*visit->vm)->AttachCurrentThread(visit->vm, (void **)&visit->env, NULL) == JNI_OK)
        end_visit(visit);
}

/* Runs it as the calling Java thread's destructors run. */
STATIC_NATIVE(void, runAfterEnd, jobject runnable)
{
    static Visit visit;
    visit.runnable = JNI(NewGlobalRef, runnable);
    JNI(GetJavaVM, &visit.vm);
    pthread_key_create(&visit_key, visit_once_more);
    pthread_setspecific(visit_key, &visit);
}

STATIC_NATIVE(jint, detach)
{
    JavaVM *vm = NULL;
    JNI(GetJavaVM, &vm);
    return (*vm)->DetachCurrentThread(vm);
}

/* Calls Java from under so many KiB of C stack. */
STATIC_NATIVE(jint, descend, jint kib, jobject runnable)
{
    volatile char frame[1024];
    frame[0] = 1;
    if (!kib)
        run(env, runnable);
    return kib ? Java_Citizen_descend(env, holder, kib - 1, runnable) + frame[0] : 0;
}

/* ---- Signals ---- */

static struct sigaction earlier[NSIG];
static char *trap;
static sigjmp_buf recovery;

static void on_fault(int number, siginfo_t *info, void *context)
{
    if (info->si_addr == trap)
        siglongjmp(recovery, 1);
    earlier[number].sa_sigaction(number, info, context);
}

STATIC_NATIVE(void, chainHandlers)
{
    struct sigaction action = {.sa_sigaction = on_fault, .sa_flags = SA_SIGINFO | SA_ONSTACK};
    trap = mmap(NULL, 1, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    sigaction(SIGSEGV, &action, &earlier[SIGSEGV]);
    sigaction(SIGBUS, &action, &earlier[SIGBUS]);
}

STATIC_NATIVE(jboolean, survivesFault)
{
    if (sigsetjmp(recovery, 1))
        return JNI_TRUE;
    *(volatile char *)trap = 1;
    return JNI_FALSE;
}

static volatile sig_atomic_t is_asleep;

STATIC_NATIVE(jboolean, isAsleep)
{
    return (jboolean)is_asleep;
}

/* Whether the sleep ran its course. */
STATIC_NATIVE(jboolean, doze, jint millis)
{
    is_asleep = 1;
    return usleep(millis * 1000) == 0;
}
