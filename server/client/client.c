#include "server/client/client.h"

#include "server/client/exchange.h"
#include "server/client/spool.h"
#include "server/client/text.h"

#include "config/config.h"

#include <ctype.h>
#include <errno.h>
#include <event2/http.h>
#include <inttypes.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* Where the packaged service keeps its data. */
#define SYSTEM_DATA_DIR "/var/lib/atoll"

enum { MAX_PAGE = 10000 };

bool client_fail(const Client *client, const char *format, ...)
{
    char message[2048];
    va_list args;
    va_start(args, format);
    vsnprintf(message, sizeof message, format, args);
    va_end(args);
    fflush(stdout);
    char line[4 * sizeof message] = ""; /* In one write, since others may share the stream. */
    FILE *memory = fmemopen(line, sizeof line, "w");
    if (memory) {
        text_write(memory, message);
        fclose(memory);
    }
    fprintf(stderr, "atoll %s: %s\n", client->command, memory ? line : "out of memory");
    return false;
}

/* ---- Finding the server ---- */

/* Copies text without the white space around it. NULL if nothing is left. */
static char *trimmed(const char *text)
{
    if (!text)
        return NULL;
    text += strspn(text, " \t\r\n");
    size_t length = strlen(text);
    while (length > 0 && isspace((unsigned char)text[length - 1]))
        length--;
    return length > 0 ? strndup(text, length) : NULL;
}

/* Returns a file's first line. On failure errno is set. */
static char *read_line(const char *folder, const char *name)
{
    char path[2 * PATH_MAX];
    char line[PATH_MAX];
    snprintf(path, sizeof path, "%s/%s", folder, name);
    FILE *file = fopen(path, "re");
    if (!file)
        return NULL;
    char *text = trimmed(fgets(line, sizeof line, file));
    fclose(file);
    errno = ENODATA;
    return text;
}

/* The data directory's token goes only to the server that the directory names. */
static bool read_data_dir(Client *client, const char *folder)
{
    char *url = read_line(folder, "server.url");
    if (client->url) {
        bool local = url && !strcmp(url, client->url);
        free(url);
        if (!local)
            return client_fail(client, "set ATOLL_TOKEN to a token of the server at %s",
                               client->url);
    } else if (!(client->url = url)) {
        if (errno == ENOENT)
            return client_fail(
                client,
                "no server is running on the data directory %s; start one with "
                "'atoll serve', give its --data-dir, or set ATOLL_URL and ATOLL_TOKEN",
                folder);
        return client_fail(client,
                           "cannot read %s/server.url: %s; run as the server's user, or set "
                           "ATOLL_URL and ATOLL_TOKEN",
                           folder, strerror(errno));
    }
    return client->token || (client->token = read_line(folder, "admin.token")) ||
           client_fail(client, "cannot read %s/admin.token: %s", folder, strerror(errno));
}

static bool has_server(const char *folder)
{
    char *url = read_line(folder, "server.url");
    bool found = url || errno == EACCES;
    free(url);
    return found;
}

/* Someone who was given a token may have no data directory to read. */
static bool assume_address(Client *client, const char *folder, const char *listen)
{
    if ((client->url = read_line(folder, "server.url")))
        return true;
    const char *scheme = strncmp(listen, "unix:", strlen("unix:")) != 0 ? "http://" : "";
    if (asprintf(&client->url, "%s%s", scheme, listen) >= 0)
        return true;
    client->url = NULL;
    return client_fail(client, "out of memory");
}

static bool has_database(const char *folder)
{
    char path[2 * PATH_MAX];
    snprintf(path, sizeof path, "%s/atoll.db", folder);
    return access(path, F_OK) == 0 || errno == EACCES;
}

/* Where `atoll serve` would put its data. If that folder was not chosen explicitly and seems
 * unused, tries the packaged service's. */
static const char *usual_data_dir(const Config *config)
{
    const char *folder = config->settings.data_dir;
    if (!*folder)
        return SYSTEM_DATA_DIR;
    if (config->path || getenv("ATOLL_DATA_DIR") || has_server(folder))
        return folder;
    return has_server(SYSTEM_DATA_DIR) || (has_database(SYSTEM_DATA_DIR) && !has_database(folder))
               ? SYSTEM_DATA_DIR
               : folder;
}

static bool read_usual_data_dir(Client *client)
{
    Config config;
    ConfigError error;
    bool ok = config_load(&config, 0, NULL, &error) || client_fail(client, "%s", error.message);
    const char *folder = usual_data_dir(&config);
    ok = ok && (client->token ? assume_address(client, folder, config.settings.listen)
                              : read_data_dir(client, folder));
    config_free(&config);
    return ok;
}

bool client_usual_data_dir(const Client *client, char folder[PATH_MAX])
{
    Config config;
    ConfigError error;
    bool ok = config_load(&config, 0, NULL, &error) || client_fail(client, "%s", error.message);
    snprintf(folder, PATH_MAX, "%s", usual_data_dir(&config));
    config_free(&config);
    return ok;
}

bool client_is_of(const Client *client, const char *data_dir)
{
    char *token = read_line(data_dir, "admin.token");
    bool is_same = token && !strcmp(token, client->token);
    free(token);
    return is_same;
}

bool client_open(Client *client, const char *data_dir)
{
    if (!data_dir) {
        client->url = trimmed(getenv("ATOLL_URL"));
        client->token = trimmed(getenv("ATOLL_TOKEN"));
    }
    if (client->token && strpbrk(client->token, "\r\n"))
        return client_fail(client, "ATOLL_TOKEN holds more than one line");
    if (client->url && client->token)
        return true;
    return data_dir ? read_data_dir(client, data_dir) : read_usual_data_dir(client);
}

void client_close(Client *client)
{
    free(client->url);
    free(client->token);
}

/* ---- Calls ---- */

static char *encode_target(Resource resource)
{
    char *target = NULL;
    size_t size;
    FILE *out = open_memstream(&target, &size);
    if (!out)
        return NULL;
    fputs(resource.path ? resource.path : "/v1/isolates", out);
    const char *segments[] = {resource.isolate, resource.part, resource.item};
    bool ok = true;
    for (size_t i = 0; i < sizeof segments / sizeof *segments && segments[i]; i++) {
        char *segment = evhttp_encode_uri(segments[i]);
        ok = ok && segment && fprintf(out, "/%s", segment) > 0;
        free(segment);
    }
    if (resource.query && *resource.query)
        fprintf(out, "?%s", resource.query);
    if (fclose(out) == 0 && ok)
        return target;
    free(target);
    return NULL;
}

static json_t *read_json(Exchange *exchange, AtollError *error)
{
    char *text = NULL;
    size_t size = 0;
    FILE *out = open_memstream(&text, &size);
    if (!out) {
        fclose(exchange->socket);
        snprintf(error->message, sizeof error->message, "out of memory");
        return NULL;
    }
    bool whole = exchange_finish(exchange, out, error);
    fclose(out);
    json_t *value = whole ? json_loadb(text, size, JSON_ALLOW_NUL, NULL) : NULL;
    if (whole && !value)
        snprintf(error->message, sizeof error->message,
                 "the answer, with status %d, is not from Atoll's API", exchange->status);
    free(text);
    return value;
}

static bool report_problem(const Client *client, Exchange *exchange)
{
    AtollError error;
    snprintf(error.message, sizeof error.message, "the answer has status %d", exchange->status);
    json_t *problem = read_json(exchange, &error);
    const char *detail = json_string_value(json_object_get(problem, "detail"));
    client_fail(client, "%s", detail ? detail : error.message);
    json_decref(problem);
    return false;
}

/* Succeeds only if the answer is not an error. */
static bool begin(const Client *client, const char *method, Resource resource, const json_t *body,
                  Exchange *exchange)
{
    /* An empty name would turn the path of one isolate into that of the list. */
    if (resource.isolate && !*resource.isolate) {
        client_fail(client, "the isolate's name is empty");
        return false;
    }
    char *target = encode_target(resource);
    char *text = body ? json_dumps(body, JSON_COMPACT) : NULL;
    ClientRequest request = {
        client->url, client->token,          method, target, text ? "application/json" : NULL,
        text,        text ? strlen(text) : 0};
    AtollError error = {"out of memory"};
    bool answered = target && (text || !body) && exchange_begin(exchange, &request, &error);
    free(target);
    free(text);
    if (answered)
        return exchange->status / 100 == 2 || report_problem(client, exchange);
    client_fail(client, "%s", error.message);
    return false;
}

json_t *client_call(const Client *client, const char *method, Resource resource, const json_t *body)
{
    Exchange exchange;
    AtollError error;
    if (!begin(client, method, resource, body, &exchange))
        return NULL;
    json_t *answer = read_json(&exchange, &error);
    if (!answer)
        client_fail(client, "%s", error.message);
    return answer;
}

static json_t *get_page(const Client *client, Resource resource, int64_t limit, const char *cursor)
{
    char *query;
    if (asprintf(&query, "%s%slimit=%" PRId64 "%s%s", resource.query, *resource.query ? "&" : "",
                 limit < MAX_PAGE ? limit : MAX_PAGE, *cursor ? "&cursor=" : "", cursor) < 0) {
        client_fail(client, "out of memory");
        return NULL;
    }
    resource.query = query;
    json_t *page = client_call(client, "GET", resource, NULL);
    free(query);
    return page;
}

json_t *client_list(const Client *client, Resource resource, int64_t limit)
{
    json_t *list = get_page(client, resource, limit, "");
    json_t *items = json_object_get(list, "items");
    for (const char *cursor; (cursor = json_string_value(json_object_get(list, "next"))) &&
                             (int64_t)json_array_size(items) < limit;) {
        json_t *page = get_page(client, resource, limit - (int64_t)json_array_size(items), cursor);
        bool ok = page && ((json_array_extend(items, json_object_get(page, "items")) == 0 &&
                            json_object_set(list, "next", json_object_get(page, "next")) == 0) ||
                           client_fail(client, "cannot join the pages of the list"));
        json_decref(page);
        if (!ok) {
            json_decref(list);
            return NULL;
        }
    }
    return list;
}

bool client_copy(const Client *client, Resource resource, FILE *out)
{
    Exchange exchange;
    AtollError error;
    FILE *spool = spool_open(out);
    bool begun = spool && begin(client, "GET", resource, NULL, &exchange);
    bool whole = begun && exchange_finish(&exchange, spool, &error);
    if (!spool || fclose(spool) != 0)
        return client_fail(client, "cannot write the output: %s", strerror(errno));
    return whole || (begun && client_fail(client, "%s", error.message));
}

FILE *client_stream(const Client *client, const char *method, Resource resource, const json_t *body)
{
    Exchange exchange;
    if (!begin(client, method, resource, body, &exchange))
        return NULL;
    FILE *stream = exchange_open_body(&exchange);
    if (!stream)
        client_fail(client, "out of memory");
    return stream;
}

int client_send(const Client *client, Resource resource, const char *data, size_t size,
                AtollError *error)
{
    char *target = encode_target(resource);
    ClientRequest request = {client->url, client->token, "POST", target, "application/octet-stream",
                             data,        size};
    Exchange exchange;
    *error = (AtollError){"out of memory"};
    bool answered = target && exchange_begin(&exchange, &request, error);
    free(target);
    if (!answered)
        return 0;
    json_t *answer = read_json(&exchange, error);
    const char *detail = json_string_value(json_object_get(answer, "detail"));
    if (detail)
        snprintf(error->message, sizeof error->message, "%s", detail);
    json_decref(answer);
    return exchange.status;
}
