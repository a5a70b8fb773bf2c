/* The native half of Litter.java. */
#include <dlfcn.h>
#include <fcntl.h>
#include <jni.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/resource.h>
#include <unistd.h>

static int calls;

__attribute__((destructor)) static void say_farewell(void)
{
    printf("destructor\n");
}

static void *idle(void *unused)
{
    while (pause())
        continue;
    return unused;
}

static void ignore_signal(int number)
{
    (void)number;
}

static void ignore_value(void *value)
{
    (void)value;
}

static void pin_library(void)
{
    Dl_info self;
    dladdr(&calls, &self);
    dlopen(self.dli_fname, RTLD_LAZY);
}

static void describe_process(void)
{
    char *directory = getcwd(NULL, 0);
    const char *colour = getenv("COLOUR");
    printf("%s in %s\n", colour ? colour : "no colour", directory);
    free(directory);
}

JNIEXPORT jint JNICALL Java_Litter_leave(JNIEnv *env, jclass cls, jstring text)
{
    (*env)->NewGlobalRef(env, cls);
    const char *what = (*env)->GetStringUTFChars(env, text, NULL);
    if (!strcmp(what, "thread"))
        pthread_create(&(pthread_t){0}, NULL, idle, NULL);
    else if (!strcmp(what, "handler"))
        signal(SIGUSR1, ignore_signal);
    else if (!strcmp(what, "key"))
        pthread_key_create(&(pthread_key_t){0}, ignore_value);
    else if (!strcmp(what, "timer"))
        alarm(1000);
    else if (!strcmp(what, "limit"))
        setrlimit(RLIMIT_CPU, &(struct rlimit){1000, 1000});
    else if (!strcmp(what, "files"))
        setrlimit(RLIMIT_NOFILE, &(struct rlimit){100, 100});
    else if (!strcmp(what, "state"))
        printf("%c %ld %ld\n", getopt(2, (char *[]){"litter", "-a", NULL}, "a"), random(),
               lrand48());
    else if (!strcmp(what, "library"))
        pin_library();
    else if (!strcmp(what, "lock"))
        printf("lock %d\n", flock(open("lock", O_CREAT | O_RDWR, 0600), LOCK_EX | LOCK_NB));
    else if (!strcmp(what, "daemon"))
        printf("%d %d\n", chdir("other"), setsid());
    else if (!strcmp(what, "exit"))
        exit(7);
    else if (!strcmp(what, "crash"))
        raise(SIGSEGV);
    else if (!strcmp(what, "term") && raise(SIGTERM) == 0)
        idle(NULL);
    else
        describe_process();
    (*env)->ReleaseStringUTFChars(env, text, what);
    return ++calls;
}
