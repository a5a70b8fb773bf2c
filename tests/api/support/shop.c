#include "tests/api/support/shop.h"

#include <netinet/in.h>
#include <stdio.h>
#include <stdlib.h>

enum { ANSWER_BYTES = 1024, PATIENCE_SECONDS = 150 };

int reserve_port(int *port)
{
    int fd = socket(AF_INET, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
    struct sockaddr_in address = {.sin_family = AF_INET, .sin_addr.s_addr = htonl(INADDR_LOOPBACK)};
    cr_assert(bind(fd, (struct sockaddr *)&address, sizeof address) == 0);
    cr_assert(setsockopt(fd, SOL_SOCKET, SO_REUSEADDR, &(int){1}, sizeof(int)) == 0);
    cr_assert(getsockname(fd, (struct sockaddr *)&address, &(socklen_t){sizeof address}) == 0);
    *port = ntohs(address.sin_port);
    return fd;
}

int free_port(void)
{
    int port;
    reserve_port(&port);
    return port;
}

Reply put_shop(const char *target, const char *steps, const char *fields)
{
    return call("PUT", text("/v1/isolates/%s", target),
                spec("Shop", text("'cwd': '%s', 'args': [%s]%s%s", scratch_path(""), steps,
                                  *fields ? ", " : "", fields)));
}

json_t *open_shop(const char *name, const char *steps, const char *fields)
{
    Reply reply = put_shop(text("%s?wait_ready=150", name), steps, fields);
    cr_assert(reply.status / 100 == 2, "%s", reply.body);
    expect_like(reply.json, "{'ready': true, 'on_trial': false}");
    return reply.json;
}

void write_release(const char *jar, const char *release)
{
    write_file("release.txt", release);
    atoll_output((const char *[]){"run", "-m", "jdk.jartool/sun.tools.jar.Main", "--create",
                                  "--date=2020-01-01T00:00:00Z", "--file=next.jar", "release.txt",
                                  NULL});
    size_t size;
    const char *bytes = read_file("next.jar", &size);
    write_bytes(jar, bytes, size);
    cr_assert(unlink("release.txt") == 0);
}

/* ---- A client. Traffic's threads use these too, and so they assert and keep nothing. ---- */

int dial(int port)
{
    int fd = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
    struct sockaddr_in address = {AF_INET, htons((uint16_t)port), {htonl(INADDR_LOOPBACK)}, {0}};
    struct timeval patience = {PATIENCE_SECONDS, 0};
    setsockopt(fd, SOL_SOCKET, SO_RCVTIMEO, &patience, sizeof patience);
    if (connect(fd, (struct sockaddr *)&address, sizeof address) == 0)
        return fd;
    close(fd);
    return -1;
}

void send_get(int fd, const char *path)
{
    char request[256];
    int size = snprintf(request, sizeof request, "GET %s HTTP/1.1\r\nHost: shop\r\n\r\n", path);
    send(fd, request, (size_t)size, MSG_NOSIGNAL);
}

/* Returns the body, or NULL. */
static const char *receive(int fd, char answer[ANSWER_BYTES])
{
    for (size_t size = 0;;) {
        ssize_t count = recv(fd, answer + size, ANSWER_BYTES - 1 - size, 0);
        if (count <= 0)
            return NULL;
        answer[size += (size_t)count] = '\0';
        const char *end = strstr(answer, "\r\n\r\n");
        const char *length = strcasestr(answer, "Content-length:");
        if (end && length && strlen(end + 4) >= strtoul(strchr(length, ':') + 1, NULL, 10))
            return end + 4;
    }
}

const char *read_answer(int fd)
{
    char answer[ANSWER_BYTES];
    return receive(fd, answer) ? text("%s", answer) : "";
}

const char *fetch(int port, const char *path)
{
    int fd = dial(port);
    if (fd < 0)
        return "refused";
    char answer[ANSWER_BYTES];
    send_get(fd, path);
    const char *body = receive(fd, answer);
    close(fd);
    return body ? text("%s", body) : "no answer";
}

static void *ask_on(void *argument)
{
    Traffic *traffic = argument;
    bool keeps_alive = traffic->started++ % 2;
    int fd = -1;
    while (!traffic->is_over) {
        char answer[ANSWER_BYTES];
        fd = fd < 0 ? dial(traffic->port) : fd;
        send_get(fd, "/");
        const char *body = receive(fd, answer);
        if (body && *body >= '0' && *body <= '9')
            traffic->answers[*body - '0']++;
        else
            traffic->failures++;
        if (!body || !keeps_alive || strstr(answer, "Connection: close\r\n")) {
            close(fd);
            fd = -1;
        }
        usleep(2000);
    }
    close(fd);
    return NULL;
}

void traffic_start(Traffic *traffic, int port)
{
    *traffic = (Traffic){.port = port};
    for (size_t i = 0; i < sizeof traffic->threads / sizeof *traffic->threads; i++)
        cr_assert(pthread_create(&traffic->threads[i], NULL, ask_on, traffic) == 0);
}

void traffic_end(Traffic *traffic)
{
    traffic->is_over = true;
    for (size_t i = 0; i < sizeof traffic->threads / sizeof *traffic->threads; i++)
        pthread_join(traffic->threads[i], NULL);
    cr_assert(traffic->failures == 0, "%d requests have failed", (int)traffic->failures);
}
