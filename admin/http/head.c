#include "admin/http/head.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#define VERSION_PREFIX "HTTP/"
#define BLANKS " \t"
#define DIGITS "0123456789"
#define UNRESERVED "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz" DIGITS "-._~"
#define TOKEN_CHARACTERS UNRESERVED "!#$%&'*+^`|"
#define HOST_CHARACTERS UNRESERVED "!$%&'()*+,;=:[]"

static bool consists_of(const char *text, const char *characters)
{
    return !text[strspn(text, characters)];
}

size_t head_length(const char *text, size_t size, size_t searched)
{
    static const char version[] = " " VERSION_PREFIX;
    const char *end = text + size;
    for (const char *at = text + searched; (at = memchr(at, '\n', (size_t)(end - at))); at++) {
        size_t before = (size_t)(at - text);
        const char *previous = memrchr(text, '\n', before);
        bool blank = previous && (at - previous == 1 || (at - previous == 2 && at[-1] == '\r'));
        if (blank || (!previous && !memmem(text, before, version, strlen(version))))
            return before + 1;
    }
    return 0;
}

/* Returns the next line, terminated in place. Every line of a head ends with a newline. */
static char *take_line(char **rest, size_t *length)
{
    char *line = *rest;
    char *end = rawmemchr(line, '\n');
    *rest = end + 1;
    end -= end > line && end[-1] == '\r';
    *end = '\0';
    *length = (size_t)(end - line);
    return line;
}

static bool holds_control(const char *text, size_t length)
{
    for (size_t i = 0; i < length; i++) {
        if ((unsigned char)text[i] < ' ' ? text[i] != '\t' : text[i] == '\x7F')
            return true;
    }
    return false;
}

/* ---- The request line ---- */

/* %61 and a are the same path (RFC 9110, section 4.2.3). */
static void decode_unreserved(char *path)
{
    char *out = path;
    for (const char *in = path; *in; out++) {
        bool is_escape =
            *in == '%' && isxdigit((unsigned char)in[1]) && isxdigit((unsigned char)in[2]);
        char meant = is_escape ? (char)strtol((char[]){in[1], in[2], '\0'}, NULL, 16) : '\0';
        if (meant && strchr(UNRESERVED, meant)) {
            *out = meant;
            in += strlen("%61");
        } else {
            *out = *in++;
        }
    }
    *out = '\0';
}

static bool has_scheme(const char *target, const char *scheme)
{
    return strncasecmp(target, scheme, strlen(scheme)) == 0;
}

static bool parse_target(Head *head, char *target, Refusal *refusal)
{
    char *query = strsep(&target, "#");
    char *path = strsep(&query, "?");
    head->query = query ? query : "";
    if (has_scheme(path, "http://") || has_scheme(path, "https://")) {
        char *authority = strchr(path, '/') + strlen("//");
        path = authority + strspn(authority, HOST_CHARACTERS);
        if (path == authority || (*path && *path != '/'))
            return refuse(refusal, 400, "the target's host is not HOST or HOST:PORT");
    } else if (*path != '/' && (strcmp(path, "*") != 0 || strcmp(head->method, "OPTIONS") != 0)) {
        return refuse(refusal, 400, "the target is neither a path nor an http URL");
    }
    decode_unreserved(path);
    head->path = *path ? path : "/";
    return true;
}

static bool is_known_method(const char *method)
{
    static const char *const known[] = {"GET",    "HEAD",    "POST",  "PUT",
                                        "DELETE", "OPTIONS", "TRACE", "PATCH"};
    for (size_t i = 0; i < sizeof known / sizeof *known; i++) {
        if (!strcmp(method, known[i]))
            return true;
    }
    return false;
}

/* The MAJOR.MINOR of a version, or NULL. */
static const char *version_number(const char *version)
{
    if (!version || strncmp(version, VERSION_PREFIX, strlen(VERSION_PREFIX)) != 0)
        return NULL;
    const char *number = version + strlen(VERSION_PREFIX);
    bool fits = strlen(number) == strlen("1.1") && isdigit((unsigned char)number[0]) &&
                number[1] == '.' && isdigit((unsigned char)number[2]);
    return fits ? number : NULL;
}

static bool parse_request_line(Head *head, char *line, size_t length, Refusal *refusal)
{
    bool is_text = !holds_control(line, length) && !strchr(line, '\t');
    head->method = strsep(&line, " ");
    char *target = strsep(&line, " ");
    const char *version = version_number(line);
    if (!is_text || !version || !*head->method || !consists_of(head->method, TOKEN_CHARACTERS))
        return refuse(refusal, 400, "the request does not start with METHOD TARGET HTTP/1.1");
    if (*version != '1')
        return refuse(refusal, 505, "the server speaks HTTP/1.1 and HTTP/1.0, not %s", line);
    if (!is_known_method(head->method))
        return refuse(refusal, 501, "the server has no method %.40s", head->method);
    head->is_version_1_0 = !strcmp(version, "1.0");
    return parse_target(head, target, refusal);
}

/* ---- Headers ---- */

/* What the list-valued headers have said so far. */
typedef struct {
    bool says_close;
    bool says_keep_alive;
    bool has_length;
    bool has_codings;
    const char *other_coding; /* A coding that is not the last, or is not chunked. */
} Lists;

bool is_field_line(const char *line, size_t length)
{
    size_t name = 0;
    while (name < length && line[name] && strchr(TOKEN_CHARACTERS, line[name]))
        name++;
    return name > 0 && name < length && line[name] == ':' && !holds_control(line, length);
}

static char *trim(char *text)
{
    text += strspn(text, BLANKS);
    for (size_t length = strlen(text); length > 0 && strchr(BLANKS, text[length - 1]);)
        text[--length] = '\0';
    return text;
}

/* The next non-empty item of a list, or NULL. */
static const char *take_item(char **list)
{
    while (*list) {
        const char *item = trim(strsep(list, ","));
        if (*item)
            return item;
    }
    return NULL;
}

static void read_connection(Lists *lists, char *value)
{
    for (const char *option; (option = take_item(&value));) {
        lists->says_close |= !strcasecmp(option, "close");
        lists->says_keep_alive |= !strcasecmp(option, "keep-alive");
    }
}

static void read_codings(Head *head, Lists *lists, char *value)
{
    lists->has_codings = true;
    for (const char *coding; (coding = take_item(&value));) {
        if (head->is_chunked)
            lists->other_coding = "chunked";
        head->is_chunked = !strcasecmp(coding, "chunked");
        if (!head->is_chunked)
            lists->other_coding = coding;
    }
}

static bool read_length(Head *head, Lists *lists, char *value, Refusal *refusal)
{
    while (value) {
        const char *digits = trim(strsep(&value, ","));
        int64_t length = strtoll(digits, NULL, 10);
        if (!*digits || !consists_of(digits, DIGITS) ||
            (lists->has_length && length != head->content_length))
            return refuse(refusal, 400, "Content-Length is not one whole number");
        lists->has_length = true;
        head->content_length = length;
    }
    return true;
}

static bool read_field(Head *head, Lists *lists, char *value, Refusal *refusal)
{
    const char *name = strsep(&value, ":");
    if (!strcasecmp(name, "Content-Length"))
        return read_length(head, lists, value, refusal);
    if (!strcasecmp(name, "Transfer-Encoding"))
        read_codings(head, lists, value);
    if (!strcasecmp(name, "Connection"))
        read_connection(lists, value);

    const struct {
        const char *name;
        const char **value;
        bool is_single;
    } fields[] = {
        {"Authorization", &head->authorization, true},
        {"Content-Encoding", &head->content_encoding, false},
        {"Content-Range", &head->content_range, true},
        {"Expect", &head->expect, false},
        {"Host", &head->host, true},
        {"If-Match", &head->if_match, false},
        {"If-None-Match", &head->if_none_match, false},
    };
    for (size_t i = 0; i < sizeof fields / sizeof *fields; i++) {
        if (strcasecmp(name, fields[i].name) != 0)
            continue;
        if (*fields[i].value && fields[i].is_single)
            return refuse(refusal, 400, "the request has more than one %s", fields[i].name);
        *fields[i].value = trim(value);
    }
    return true;
}

/* RFC 9112, sections 6.1 and 6.3. */
static bool check_codings(const Head *head, const Lists *lists, Refusal *refusal)
{
    if (head->is_version_1_0)
        return refuse(refusal, 400, "HTTP/1.0 has no Transfer-Encoding");
    if (lists->has_length)
        return refuse(refusal, 400, "the request has both Content-Length and Transfer-Encoding");
    if (!head->is_chunked || (lists->other_coding && !strcmp(lists->other_coding, "chunked")))
        return refuse(refusal, 400, "Transfer-Encoding must have chunked once, at its end");
    return !lists->other_coding ||
           refuse(refusal, 501, "the server has no transfer coding %.40s", lists->other_coding);
}

static bool parse_fields(Head *head, char *rest, Refusal *refusal)
{
    Lists lists = {0};
    size_t length;
    int number = 1;
    for (char *line = take_line(&rest, &length); length > 0; line = take_line(&rest, &length)) {
        if (!is_field_line(line, length))
            return refuse(refusal, 400, "header %d is not NAME: VALUE on one line of text", number);
        if (!read_field(head, &lists, line, refusal))
            return false;
        number++;
    }
    head->keeps_connection = !lists.says_close && (!head->is_version_1_0 || lists.says_keep_alive);
    return !lists.has_codings || check_codings(head, &lists, refusal);
}

bool head_parse(Head *head, char *text, size_t length, Refusal *refusal)
{
    *head = (Head){0};
    char *rest = text;
    size_t line_length;
    char *line = take_line(&rest, &line_length);
    /* A head of one line has no version, so it is refused before its headers are looked for. */
    if (parse_request_line(head, line, line_length, refusal) && rest < text + length &&
        parse_fields(head, rest, refusal))
        return true;
    head->path = NULL;
    return false;
}

bool head_check(const Head *head, Refusal *refusal)
{
    if (!head->host && !head->is_version_1_0)
        return refuse(refusal, 400, "an HTTP/1.1 request must have a Host header");
    if (head->host && !consists_of(head->host, HOST_CHARACTERS))
        return refuse(refusal, 400, "Host is not HOST or HOST:PORT");
    if (head->expect && strcasecmp(head->expect, "100-continue") != 0)
        return refuse(refusal, 417, "Expect can only be 100-continue");
    if (!head_announces_body(head))
        return true;
    if (head->content_encoding && strcasecmp(head->content_encoding, "identity") != 0)
        return refuse(refusal, 415, "the server has no Content-Encoding; send the body as it is");
    return !head->content_range ||
           refuse(refusal, 400, "the server takes no Content-Range; send the body whole");
}
