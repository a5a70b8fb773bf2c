/* The native methods of Celled.java. */
#include <errno.h>
#include <fcntl.h>
#include <jni.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mount.h>
#include <unistd.h>

static int counter;
static void *volatile leaked;

static void try_open(const char *path, int flags)
{
    int fd = open(path, flags | O_CLOEXEC, 0600);
    puts(fd < 0 ? "refused" : "opened");
    if (fd >= 0)
        close(fd);
}

static void wait_for_ever(__attribute__((unused)) int number)
{
    for (;;)
        pause();
}

static void *scribble(void *address)
{
    for (;;)
        ++*(volatile char *)address;
    return NULL;
}

/* The child leaves the process group, and keeps every descriptor. */
static void leave_child(void)
{
    pid_t child = fork();
    if (child == 0) {
        setpgid(0, 0);
        wait_for_ever(0);
    }
    printf("%d\n", child);
}

static void perform(const char *step, const char *operand)
{
    char cwd[4096];
    if (!strcmp(step, "say")) {
        puts(operand);
    } else if (!strcmp(step, "complain")) {
        fprintf(stderr, "%s\n", operand);
    } else if (!strcmp(step, "babble")) {
        for (long i = 0; i < strtol(operand, NULL, 10); i++)
            fprintf(stderr, "%ld is one of many lines\n", i);
    } else if (!strcmp(step, "leak")) {
        size_t size = strtoul(operand, NULL, 10) << 20;
        leaked = memset(malloc(size), 1, size);
    } else if (!strcmp(step, "closefrom")) {
        closefrom(STDERR_FILENO + 1);
    } else if (!strcmp(step, "count")) {
        printf("%d\n", ++counter);
    } else if (!strcmp(step, "getenv")) {
        puts(getenv(operand) ? getenv(operand) : "unset");
    } else if (!strcmp(step, "getcwd")) {
        puts(getcwd(cwd, sizeof cwd));
    } else if (!strcmp(step, "getpid")) {
        printf("%d\n", getpid());
    } else if (!strcmp(step, "getchar")) {
        printf("%c\n", getchar());
    } else if (!strcmp(step, "read")) {
        try_open(operand, O_RDONLY);
    } else if (!strcmp(step, "create")) {
        try_open(operand, O_RDWR | O_CREAT);
    } else if (!strcmp(step, "truncate")) {
        puts(truncate(operand, 0) < 0 ? "refused" : "truncated");
    } else if (!strcmp(step, "empty")) {
        try_open(operand, O_RDONLY | O_TRUNC);
    } else if (!strcmp(step, "unmount")) {
        puts(umount2(operand, MNT_DETACH) < 0 ? "refused" : "unmounted");
    } else if (!strcmp(step, "free")) {
        free((void *)strtoul(operand, NULL, 10));
    } else if (!strcmp(step, "scribble")) {
        pthread_create(&(pthread_t){0}, NULL, scribble, (void *)strtoul(operand, NULL, 10));
    } else if (!strcmp(step, "fork")) {
        leave_child();
    } else if (!strcmp(step, "hang")) {
        signal(SIGUSR1, wait_for_ever);
        tgkill(getpid(), getpid(), SIGUSR1);
        puts("hanging");
    } else if (!strcmp(step, "exit")) {
        exit((int)strtol(operand, NULL, 10));
    } else if (!strcmp(step, "_exit")) {
        _exit((int)strtol(operand, NULL, 10));
    } else {
        raise((int)strtol(operand, NULL, 10));
    }
    fflush(stdout);
}

JNIEXPORT void JNICALL Java_Celled_perform(JNIEnv *env, __attribute__((unused)) jclass cls,
                                           jstring step, jstring operand)
{
    const char *step_text = (*env)->GetStringUTFChars(env, step, NULL);
    const char *operand_text = (*env)->GetStringUTFChars(env, operand, NULL);
    perform(step_text, operand_text);
    (*env)->ReleaseStringUTFChars(env, step, step_text);
    (*env)->ReleaseStringUTFChars(env, operand, operand_text);
}
