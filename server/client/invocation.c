#include "server/client/invocation.h"

#include "server/arguments/command.h"
#include "server/client/print.h"
#include "server/client/text.h"

#include <errno.h>
#include <event2/http.h>
#include <getopt.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_OPTIONS = 64, FIRST_LONG_CODE = UCHAR_MAX + 1 };

static const ClientOption common_options[] = {
    {"data-dir", .placeholder = "DIR", .help = "Use the server that runs on this data directory"},
    {"help", 'h', .help = "Show this help"},
    {0},
};

/* The command's own options, then the common ones, then NULL. */
static const ClientOption *option_at(const ClientCommand *command, size_t index)
{
    size_t own = 0;
    while (command->options[own].name)
        own++;
    const ClientOption *option =
        index < own ? &command->options[index] : &common_options[index - own];
    return option->name ? option : NULL;
}

const ClientOption *command_option(const ClientCommand *command, const char *word)
{
    if (word[0] != '-')
        return NULL;
    const ClientOption *option;
    for (size_t i = 0; (option = option_at(command, i)); i++) {
        size_t length = strlen(option->name);
        if (word[1] == '-'
                ? strcspn(word + 2, "=") == length && !strncmp(word + 2, option->name, length)
                : option->letter && word[1] == option->letter && !word[2])
            break;
    }
    return option;
}

static void print_help(const ClientCommand *command, const char *name)
{
    printf("Usage: atoll %s [OPTIONS]%s%s\n\n%s\n\nOptions:\n", name, *command->operands ? " " : "",
           command->operands, command->description);
    const ClientOption *option;
    for (size_t i = 0; (option = option_at(command, i)); i++) {
        char letter[] = {'-', option->letter, ',', '\0'};
        char flag[64];
        snprintf(flag, sizeof flag, "--%s %s", option->name,
                 option->placeholder ? option->placeholder : "");
        printf("  %-4s%-23s %s\n", option->letter ? letter : "", flag, option->help);
    }
    printf("\nATOLL_URL and ATOLL_TOKEN name a server. Without them the local one is used.\n\n"
           "Examples:\n%s",
           command->examples);
}

static bool parse(const ClientCommand *command, Invocation *invocation, int argc, char **argv)
{
    struct option longs[MAX_OPTIONS + 1] = {0};
    char letters[2 * MAX_OPTIONS + 2] = ":";
    const ClientOption *option;
    for (size_t i = 0; (option = option_at(command, i)); i++) {
        longs[i] = (struct option){option->name, option->placeholder != NULL, NULL,
                                   FIRST_LONG_CODE + (int)i};
        if (option->letter)
            sprintf(letters + strlen(letters), option->placeholder ? "%c:" : "%c", option->letter);
    }

    for (int code; (code = getopt_long(argc, argv, letters, longs, NULL)) != -1;) {
        const char letter[] = {'-', (char)(code == '?' ? optopt : code), '\0'};
        if (code == ':')
            return client_fail(&invocation->client, "%s needs a value", argv[optind - 1]);
        if (code == '?' && optopt >= FIRST_LONG_CODE)
            return client_fail(&invocation->client, "--%s takes no value",
                               longs[optopt - FIRST_LONG_CODE].name);
        if (code == '?')
            return client_fail(&invocation->client, "unknown option %s",
                               optopt ? letter : argv[optind - 1]);
        GivenOption *given =
            reallocarray(invocation->given, invocation->given_count + 1, sizeof *given);
        if (!given)
            return client_fail(&invocation->client, "out of memory");
        invocation->given = given;
        option = code >= FIRST_LONG_CODE ? option_at(command, (size_t)code - FIRST_LONG_CODE)
                                         : command_option(command, letter);
        given[invocation->given_count++] = (GivenOption){option, optarg ? optarg : "true"};
    }
    invocation->operands = argv + optind;
    invocation->operand_count = argc - optind;
    return true;
}

static bool check_operands(const ClientCommand *command, const Invocation *invocation)
{
    if (invocation->operand_count > command->max_operands)
        return client_fail(&invocation->client, "unexpected argument '%s'",
                           invocation->operands[command->max_operands]);
    return invocation->operand_count >= command->min_operands ||
           client_fail(&invocation->client, "expected %s", command->operands);
}

static bool build_query(const ClientCommand *command, Invocation *invocation)
{
    size_t size;
    FILE *out = open_memstream(&invocation->query, &size);
    bool ok = out != NULL;
    for (const ClientOption *option = command->options; ok && option->name; option++) {
        const char *value = option->parameter ? option_value(invocation, option->name) : NULL;
        if (!value && !(value = option->initial))
            continue;
        char *encoded = evhttp_encode_uri(value);
        ok = encoded &&
             fprintf(out, "%s%s=%s", ftell(out) ? "&" : "", option->parameter, encoded) > 0;
        free(encoded);
    }
    ok = out && fclose(out) == 0 && ok;
    return ok || client_fail(&invocation->client, "out of memory");
}

static int run(const ClientCommand *command, Invocation *invocation, int argc, char **argv)
{
    bool parsed = parse(command, invocation, argc, argv);
    if (parsed && option_value(invocation, "help")) {
        print_help(command, argv[0]);
        return EXIT_SUCCESS;
    }
    if (!parsed || !check_operands(command, invocation)) {
        fprintf(stderr, "See 'atoll %s --help'.\n", argv[0]);
        return EXIT_USAGE;
    }
    if (!build_query(command, invocation) ||
        !(command->needs_no_server ||
          client_open(&invocation->client, option_value(invocation, "data-dir"))))
        return EXIT_FAILURE;
    return command->run(invocation);
}

int invoke(const ClientCommand *command, int argc, char **argv)
{
    text_use_utf8();
    Invocation invocation = {.client.command = argv[0], .operands = argv + argc};
    int status = run(command, &invocation, argc, argv);
    if ((fflush(stdout) != 0 || ferror(stdout)) && status == EXIT_SUCCESS) {
        client_fail(&invocation.client, "cannot write the output: %s", strerror(errno));
        status = EXIT_FAILURE;
    }
    client_close(&invocation.client);
    free(invocation.given);
    free(invocation.query);
    return status;
}

const char *option_value(const Invocation *invocation, const char *name)
{
    for (size_t i = invocation->given_count; i-- > 0;) {
        if (!strcmp(invocation->given[i].option->name, name))
            return invocation->given[i].value;
    }
    return NULL;
}

bool option_number(const Invocation *invocation, const char *name, Unit unit, int64_t *result)
{
    const char *text = option_value(invocation, name);
    return !text || unit_parse(unit, text, result) ||
           client_fail(&invocation->client, "--%s: expected %s, not '%s'", name,
                       unit_description(unit), text);
}

int show_answer(const Invocation *invocation, json_t *answer,
                void (*print)(const Invocation *invocation, json_t *answer))
{
    if (!answer)
        return EXIT_FAILURE;
    if (option_value(invocation, "json"))
        print_json(answer);
    else
        print(invocation, answer);
    json_decref(answer);
    return EXIT_SUCCESS;
}

int for_each_isolate(const Invocation *invocation, const char *method, const char *part,
                     void (*print)(const Invocation *invocation, json_t *answer))
{
    int status = EXIT_SUCCESS;
    for (int i = 0; i < invocation->operand_count; i++) {
        Resource resource = {invocation->operands[i], part, .query = invocation->query};
        json_t *answer = client_call(&invocation->client, method, resource, NULL);
        if (answer && i > 0 && print != print_isolate_id)
            putchar('\n');
        if (show_answer(invocation, answer, print) != EXIT_SUCCESS)
            status = EXIT_FAILURE;
    }
    return status;
}

void print_isolate_id(const Invocation *invocation, json_t *isolate)
{
    (void)invocation;
    const char *id = json_string_value(json_object_get(isolate, "id"));
    text_write(stdout, id ? id : "?");
    putchar('\n');
}
