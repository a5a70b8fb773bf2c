#include "tests/api/support/contract.h"

#include <ctype.h>
#include <math.h>
#include <regex.h>
#include <time.h>

json_t *contract_document(void)
{
    static json_t *document;
    if (!document)
        document = json_load_file(SOURCE_DIR "/admin/openapi.json", JSON_REJECT_DUPLICATES, NULL);
    return document;
}

static const json_t *resolve(const json_t *node)
{
    const char *reference = json_string_value(json_object_get(node, "$ref"));
    if (!reference)
        return node;
    char *path = (char *)text("%s", reference + strlen("#/"));
    for (char *c = path; (c = strchr(c, '/'));)
        *c = '.';
    return at(contract_document(), path);
}

/* allowed is one value, or an array of them. */
static bool is_among(const json_t *value, const json_t *allowed)
{
    for (size_t i = 0; i < json_array_size(allowed); i++) {
        if (json_equal(value, json_array_get(allowed, i)))
            return true;
    }
    return json_equal(value, allowed);
}

static bool has_type(const json_t *value, const json_t *types)
{
    static const char *const names[] = {
        [JSON_OBJECT] = "object",   [JSON_ARRAY] = "array", [JSON_STRING] = "string",
        [JSON_INTEGER] = "integer", [JSON_REAL] = "number", [JSON_TRUE] = "boolean",
        [JSON_FALSE] = "boolean",   [JSON_NULL] = "null",
    };
    json_auto_t *name = json_string(names[json_typeof(value)]);
    json_auto_t *whole = json_string("integer");
    json_auto_t *number = json_string("number");
    double real = json_number_value(value);
    return is_among(name, types) || (json_is_number(value) && is_among(number, types)) ||
           (json_is_real(value) && real == floor(real) && is_among(whole, types));
}

static bool has_members(const json_t *value, const json_t *names)
{
    for (size_t i = 0; json_is_object(value) && i < json_array_size(names); i++) {
        if (!json_object_get(value, json_string_value(json_array_get(names, i))))
            return false;
    }
    return true;
}

static bool is_time(const char *string)
{
    const char *fraction = strptime(string, "%Y-%m-%dT%H:%M:%S.", &(struct tm){0});
    return fraction && !strcmp(fraction + strspn(fraction, "0123456789"), "Z");
}

static bool matches(const char *string, const char *pattern)
{
    regex_t expression;
    cr_assert(regcomp(&expression, pattern, REG_EXTENDED | REG_NOSUB) == 0, "%s", pattern);
    bool found = regexec(&expression, string, 0, NULL, 0) == 0;
    regfree(&expression);
    return found;
}

static bool fits_one(const json_t *value, const json_t *schemas)
{
    size_t fits = 0;
    for (size_t i = 0; i < json_array_size(schemas); i++)
        fits += !contract_fault(json_array_get(schemas, i), value, "");
    return fits == 1;
}

static bool names_fit(json_t *value, const json_t *schema)
{
    for (void *at = json_object_iter(value); at; at = json_object_iter_next(value, at)) {
        if (contract_fault(schema, keep(json_string(json_object_iter_key(at))), ""))
            return false;
    }
    return true;
}

static bool meets(const char *keyword, const json_t *rule, const json_t *value)
{
    if (!strcmp(keyword, "type"))
        return has_type(value, rule);
    if (!strcmp(keyword, "enum"))
        return is_among(value, rule);
    if (!strcmp(keyword, "required"))
        return has_members(value, rule);
    if (!strcmp(keyword, "minimum"))
        return !json_is_number(value) || json_number_value(value) >= json_number_value(rule);
    if (!strcmp(keyword, "maximum"))
        return !json_is_number(value) || json_number_value(value) <= json_number_value(rule);
    if (!strcmp(keyword, "minLength"))
        return !json_is_string(value) ||
               json_string_length(value) >= (size_t)json_integer_value(rule);
    if (!strcmp(keyword, "maxLength"))
        return !json_is_string(value) ||
               json_string_length(value) <= (size_t)json_integer_value(rule);
    if (!strcmp(keyword, "pattern"))
        return !json_is_string(value) || matches(json_string_value(value), json_string_value(rule));
    if (!strcmp(keyword, "propertyNames"))
        return names_fit((json_t *)value, rule);
    if (!strcmp(keyword, "oneOf"))
        return fits_one(value, rule);
    if (!strcmp(keyword, "format"))
        return !json_is_string(value) || is_time(json_string_value(value));
    return strstr("properties additionalProperties items description default", keyword) != NULL;
}

const char *contract_fault(const json_t *schema, const json_t *value, const char *where)
{
    if (json_is_false(schema))
        return text("%s is not in the schema", where);
    schema = resolve(schema);
    const char *key;
    json_t *part;
    json_object_foreach((json_t *)schema, key, part)
    {
        if (!meets(key, part, value))
            return text("%s breaks %s %s: %s", where, key, show(part), show(value));
    }
    const char *fault = NULL;
    json_object_foreach((json_t *)value, key, part)
    {
        const json_t *member = json_object_get(json_object_get(schema, "properties"), key);
        member = member ? member : json_object_get(schema, "additionalProperties");
        fault = fault ? fault : contract_fault(member, part, key);
    }
    for (size_t i = 0; !fault && i < json_array_size(value); i++)
        fault = contract_fault(json_object_get(schema, "items"), json_array_get(value, i), where);
    return fault;
}

static bool path_fits(const char *pattern, const char *path)
{
    while (*pattern) {
        if (*pattern == '{') {
            pattern += strcspn(pattern, "/");
            path += strcspn(path, "/?");
        } else if (*pattern++ != *path++) {
            return false;
        }
    }
    return !*path || *path == '?';
}

static const json_t *find_operation(const Request *request)
{
    char *method = (char *)text("%s", request->method);
    for (char *c = method; *c; c++)
        *c = (char)tolower(*c);
    const char *pattern;
    json_t *operations;
    json_object_foreach(at(contract_document(), "paths"), pattern, operations)
    {
        if (path_fits(pattern, request->path))
            return json_object_get(operations, method);
    }
    return NULL;
}

/* A body that the server took must be one that the document allows. */
static const char *request_fault(const json_t *operation, const Request *request)
{
    const json_t *content = json_object_get(json_object_get(operation, "requestBody"), "content");
    const json_t *media = json_object_get(content, "application/json");
    json_t *body = media && request->body ? json_loads(request->body, JSON_ALLOW_NUL, NULL) : NULL;
    return body ? contract_fault(at(media, "schema"), keep(body), "the request") : NULL;
}

static const char *headers_fault(json_t *headers, const Reply *reply)
{
    for (void *at = json_object_iter(headers); at; at = json_object_iter_next(headers, at)) {
        if (!json_object_get(reply->headers, json_object_iter_key(at)))
            return text("there is no %s", json_object_iter_key(at));
    }
    return NULL;
}

void contract_check(const Request *request, const Reply *reply)
{
    const json_t *operation = find_operation(request);
    const json_t *response =
        operation ? json_object_get(at(operation, "responses"), text("%d", reply->status))
                  : at(contract_document(), "components.responses.NotFound");
    const char *fault = response ? NULL : "the status is not listed";
    const json_t *content = json_object_get(resolve(response), "content");
    if (content) {
        const char *type = text_at(reply->headers, "Content-Type");
        const json_t *media = json_object_getn(content, type, strcspn(type, ";"));
        const json_t *body = reply->json ? reply->json : json_null();
        if (!media)
            fault = text("the type %s is not listed", type);
        else if (strstr(type, "json"))
            fault = contract_fault(at(media, "schema"), body, "the body");
    }
    if (!fault)
        fault = headers_fault(json_object_get(resolve(response), "headers"), reply);
    if (!fault && reply->status < 300)
        fault = request_fault(operation, request);
    cr_assert(!fault, "%s %s gave %d, against the OpenAPI document: %s", request->method,
              request->path, reply->status, fault);
}
