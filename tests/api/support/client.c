#include "tests/api/support/client.h"

#include "tests/api/support/contract.h"
#include "vm/atoll.h"

#include <arpa/inet.h>
#include <errno.h>
#include <event2/buffer.h>
#include <event2/event.h>
#include <event2/http.h>
#include <event2/keyvalq_struct.h>
#include <stdlib.h>

enum { PATIENCE_SECONDS = 180 };

static enum evhttp_cmd_type method_type(const char *method)
{
    static const char *const names[] = {"GET", "POST", "HEAD", "PUT", "DELETE", "OPTIONS"};
    int bit = 0;
    while (strcmp(names[bit], method) != 0)
        bit++;
    return (enum evhttp_cmd_type)(1 << bit);
}

static void take_reply(struct evhttp_request *answer, void *result)
{
    Reply *reply = result;
    if (!answer)
        return;
    reply->status = evhttp_request_get_response_code(answer);
    for (const struct evkeyval *header = evhttp_request_get_input_headers(answer)->tqh_first;
         header; header = header->next.tqe_next)
        json_object_set_new(reply->headers, header->key, json_string(header->value));
    struct evbuffer *body = evhttp_request_get_input_buffer(answer);
    reply->body = keep_bytes(evbuffer_pullup(body, -1), evbuffer_get_length(body));
    reply->json = keep(json_loads(reply->body, JSON_ALLOW_NUL, NULL));
}

Reply send_request(Request request)
{
    Reply reply = {.headers = keep(json_object()), .body = ""};
    struct event_base *base = event_base_new();
    struct evhttp_connection *connection =
        evhttp_connection_base_new(base, NULL, "127.0.0.1", (uint16_t)server.port);
    evhttp_connection_set_timeout(connection, PATIENCE_SECONDS);

    struct evhttp_request *out = evhttp_request_new(take_reply, &reply);
    struct evkeyvalq *headers = evhttp_request_get_output_headers(out);
    evhttp_add_header(headers, "Host", "127.0.0.1");
    evhttp_add_header(headers, "Connection", "close");
    if (request.token)
        evhttp_add_header(headers, "Authorization", text("Bearer %s", request.token));
    if (request.body)
        evbuffer_add(evhttp_request_get_output_buffer(out), request.body,
                     request.size ? request.size : strlen(request.body));
    evhttp_make_request(connection, out, method_type(request.method), request.path);
    event_base_dispatch(base);
    evhttp_connection_free(connection);
    event_base_free(base);

    if (reply.status)
        contract_check(&request, &reply);
    return reply;
}

Reply call(const char *method, const char *path, const char *body)
{
    return send_request((Request){method, path, server.admin_token, body, 0});
}

json_t *reply_with_status(Reply reply, int status, const char *file, int line)
{
    cr_assert(reply.status == status, "%s:%d: status %d, not %d: %s", file, line, reply.status,
              status, reply.body);
    return reply.json;
}

static Reply get_reply(const char *format, va_list args)
{
    const char *path = text_from(format, args);
    Reply reply = call("GET", path, NULL);
    cr_assert(reply.status == 200, "GET %s: %d %s", path, reply.status, reply.body);
    return reply;
}

json_t *get(const char *format, ...)
{
    va_list args;
    va_start(args, format);
    Reply reply = get_reply(format, args);
    va_end(args);
    return reply.json;
}

const char *get_text(const char *format, ...)
{
    va_list args;
    va_start(args, format);
    Reply reply = get_reply(format, args);
    va_end(args);
    return reply.body;
}

bool runs_in_cells(void)
{
    return getenv("ATOLL_TEST_CELL") != NULL;
}

bool runs_in_own_cells(void)
{
    const char *kind = getenv("ATOLL_TEST_CELL");
    return kind && !strcmp(kind, "own");
}

static void move_to_cell(json_t *fields)
{
    json_t *allow = json_object_get(fields, "allow");
    if (!runs_in_cells() || json_object_get(fields, "cell") || json_object_get(allow, "jni"))
        return;
    json_object_update_recursive(
        fields, parse(runs_in_own_cells() ? "{'allow': {'jni': true}}" : "{'cell': 'shared'}"));
}

int default_release(void)
{
    AtollJdks jdks;
    AtollError error;
    cr_assert(atoll_find_jdks((AtollJdkSearch){getenv("JAVA_HOME"), NULL, true}, &jdks, &error),
              "%s", error.message);
    return jdks.items->release;
}

/* Java 25 would put its warnings among the output that tests look at. */
static void quieten(json_t *fields)
{
    if (default_release() < 25)
        return;
    json_object_update_missing(fields, parse("{'vm_options': []}"));
    json_array_extend(at(fields, "vm_options"), parse("['--enable-native-access=ALL-UNNAMED', "
                                                      "'-Dsun.misc.unsafe.memory.access=allow']"));
}

const char *spec(const char *main_class, const char *fields)
{
    json_t *result = parse(text("{%s}", fields));
    if (json_object_get(json_object_get(result, "allow"), "jni"))
        quieten(result);
    move_to_cell(result);
    json_object_update_missing_new(
        result, json_pack("{ss s[ss]}", "main_class", main_class, "classpath", PROGRAMS, APPS));
    return show(result);
}

json_t *load(const char *main_class, const char *fields)
{
    return expect_status(call("POST", "/v1/isolates", spec(main_class, fields)), 201);
}

json_t *run(const char *main_class, const char *fields)
{
    json_t *isolate =
        expect_status(call("POST", "/v1/isolates?wait=150", spec(main_class, fields)), 201);
    cr_assert(json_is_string(at(isolate, "ended_at")), "still alive: %s", show(isolate));
    return isolate;
}

json_t *load_ready(const char *main_class, const char *fields)
{
    const json_t *isolate = load(main_class, fields);
    eventually(strchr(logs_of(isolate), '\n'));
    return view(isolate, "");
}

json_t *unload(const json_t *isolate)
{
    return expect_status(call("DELETE", path_of(isolate, "?grace=0"), NULL), 200);
}

const char *path_of(const json_t *isolate, const char *rest)
{
    return text("/v1/isolates/%s%s", text_at(isolate, "id"), rest);
}

const char *encode(const char *part)
{
    char *encoded = evhttp_encode_uri(part);
    const char *kept = text("%s", encoded);
    free(encoded);
    return kept;
}

json_t *view(const json_t *isolate, const char *rest)
{
    return get("%s", path_of(isolate, rest));
}

const char *logs_of(const json_t *isolate)
{
    return get_text("%s", path_of(isolate, "/logs"));
}

int raw_open(const char *bytes)
{
    struct sockaddr_in address = {
        .sin_family = AF_INET,
        .sin_port = htons((uint16_t)server.port),
        .sin_addr.s_addr = htonl(INADDR_LOOPBACK),
    };
    int fd = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
    struct timeval patience = {PATIENCE_SECONDS, 0};
    setsockopt(fd, SOL_SOCKET, SO_RCVTIMEO, &patience, sizeof patience);
    cr_assert(connect(fd, (struct sockaddr *)&address, sizeof address) == 0, "%s", strerror(errno));
    raw_send(fd, bytes);
    return fd;
}

void raw_send(int fd, const char *bytes)
{
    cr_assert(write(fd, bytes, strlen(bytes)) == (ssize_t)strlen(bytes), "%s", strerror(errno));
}

const char *raw_head(const char *method, const char *path, const char *headers)
{
    return text("%s %s HTTP/1.1\r\nHost: 127.0.0.1\r\nAuthorization: Bearer %s\r\n%s\r\n", method,
                path, server.admin_token, headers);
}

const char *raw_read(int fd, const char *marker)
{
    char data[1 << 16] = "";
    size_t size = 0;
    size_t length = marker ? strlen(marker) : 0;
    ssize_t result = 1;
    while (result == 1 && size < sizeof data - 1) {
        if (marker && size >= length && !strcmp(data + size - length, marker))
            return keep_bytes(data, size);
        result = read(fd, data + size, 1);
        size += result == 1;
    }
    cr_assert(!marker && (result == 0 || errno == ECONNRESET), "no %s after: %s",
              marker ? marker : "end", data);
    return keep_bytes(data, size);
}
