/* The OpenAPI document takes the specs that the server takes, and no others. */
#include "tests/api/support/contract.h"

static const json_t *spec_schema(void)
{
    return at(contract_document(), "components.schemas.Spec");
}

/* These refusals rest on the disk or the VM, of which a schema knows nothing. */
static bool is_beyond_schemas(const Reply *reply)
{
    const char *detail = text_at(reply->json, "detail");
    return strstr(detail, "relative path") || strstr(detail, "jar: ") ||
           strstr(detail, "unrecognized option") || strstr(detail, "No such file");
}

static void expect_agreement(const char *fields)
{
    const char *body = spec("Hello", fields);
    const char *fault = contract_fault(spec_schema(), keep(json_loads(body, 0, NULL)), "it");
    Reply reply = call("POST", "/v1/isolates", body);
    if (reply.status == 201)
        unload(reply.json);
    cr_assert(reply.status == 201 ? !fault
                                  : reply.status == 422 && (fault || is_beyond_schemas(&reply)),
              "%s gave %s, and the schema says: %s", body, reply.body, fault ? fault : "nothing");
}

/* before and after enclose a member of the object that schema describes. */
static void try_each_field(const json_t *schema, const char *before, const char *after)
{
    static const char *const values[] = {
        "null",   "true",     "0",        "1.5",        "1e8",         "3000000000", "1e20",
        "''",     "'always'", "'/'",      "'12'",       "'.a'",        "[]",         "['/']",
        "[null]", "{}",       "{'': ''}", "{'a=': ''}", "{'a': null}",
    };
    const char *name;
    json_t *field;
    json_object_foreach(at(schema, "properties"), name, field)
    {
        for (size_t i = 0; i < sizeof values / sizeof *values; i++)
            expect_agreement(text("%s'%s': %s%s", before, name, values[i], after));
        if (json_object_get(field, "properties"))
            try_each_field(field, text("%s'%s': {", before, name), text("}%s", after));
    }
}

SERVER_TEST(contract, the_schema_and_the_server_agree_on_each_field)
{
    server_start();
    try_each_field(spec_schema(), "", "");
}

SERVER_TEST(contract, null_is_absent_and_a_whole_number_may_have_any_form)
{
    server_start();
    const json_t *plain = at(run("Hello", "'limits': {'threads': 100}"), "spec");
    const json_t *other =
        run("Hello", "'limits': {'threads': 1.0e2, 'heap_bytes': null}, 'env': null,"
                     "'args': null, 'allow': null, 'restart': null, 'jar': null");
    cr_assert(json_equal(plain, at(other, "spec")), "%s", show(other));
}
