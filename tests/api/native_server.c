/* The native methods of NativeServer.java. */
#include <jni.h>
#include <netinet/in.h>
#include <pthread.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

static int listener;

JNIEXPORT jint JNICALL Java_NativeServer_listen(__attribute__((unused)) JNIEnv *env,
                                                __attribute__((unused)) jclass cls)
{
    struct sockaddr_in address = {.sin_family = AF_INET, .sin_addr.s_addr = htonl(INADDR_LOOPBACK)};
    listener = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
    if (bind(listener, (struct sockaddr *)&address, sizeof address) < 0 ||
        listen(listener, 1) < 0 ||
        getsockname(listener, (struct sockaddr *)&address, &(socklen_t){sizeof address}) < 0)
        return -1;
    return ntohs(address.sin_port);
}

/* Answers the lines of one connection, and then closes the listener. */
static void answer(bool uses_read)
{
    int connection = accept(listener, NULL, NULL);
    for (char next = 0;
         (uses_read ? read(connection, &next, 1) : recv(connection, &next, 1, 0)) > 0;)
        if (next == '\n')
            send(connection, "ok\n", strlen("ok\n"), MSG_NOSIGNAL);
    close(connection);
    close(listener);
}

JNIEXPORT void JNICALL Java_NativeServer_serve(__attribute__((unused)) JNIEnv *env,
                                               __attribute__((unused)) jclass cls)
{
    answer(false);
}

static void *serve_by_itself(void *unused)
{
    printf("%d\n", Java_NativeServer_listen(NULL, NULL));
    answer(true);
    return unused;
}

/* The same with read(2), on a thread that the VM never hears of. */
JNIEXPORT void JNICALL Java_NativeServer_serveAside(__attribute__((unused)) JNIEnv *env,
                                                    __attribute__((unused)) jclass cls)
{
    pthread_t thread;
    if (pthread_create(&thread, NULL, serve_by_itself, NULL) == 0)
        pthread_detach(thread);
}
