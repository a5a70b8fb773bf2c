#include "admin/http/auth.h"

#include "admin/support/error.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>
#include <sys/random.h>
#include <unistd.h>

enum { RANDOM_BYTES = 32, MIN_TOKEN_LENGTH = 16 };

static bool create_token(const char *path)
{
    unsigned char bytes[RANDOM_BYTES];
    if (getentropy(bytes, sizeof bytes) != 0)
        return false;
    char text[2 * RANDOM_BYTES + 1];
    for (size_t i = 0; i < sizeof bytes; i++)
        snprintf(text + 2 * i, 3, "%02x", bytes[i]);
    text[sizeof text - 1] = '\n';
    return file_replace(path, text, sizeof text);
}

static bool load_token(Token *token, const char *path, AtollError *error)
{
    if (access(path, F_OK) != 0 && !create_token(path))
        return error_set(error, "cannot create %s: %s", path, strerror(errno));
    FILE *file = fopen(path, "re");
    if (!file)
        return error_set(error, "cannot read %s: %s", path, strerror(errno));
    *token = (Token){0};
    char extra;
    int words = fscanf(file, "%255s %c", token->text, &extra);
    fclose(file);
    return (words == 1 && strlen(token->text) >= MIN_TOKEN_LENGTH) ||
           error_set(error,
                     "%s must hold one word of %d to 255 characters; delete it to get a new token",
                     path, MIN_TOKEN_LENGTH);
}

const char *role_name(TokenRole role)
{
    static const char *const names[] = {
        [ROLE_METRICS] = "metrics", [ROLE_VIEWER] = "viewer", [ROLE_ADMIN] = "admin"};
    return names[role];
}

bool tokens_load(Tokens *tokens, const DataDir *dir, AtollError *error)
{
    for (TokenRole role = ROLE_ADMIN; role > ROLE_NONE; role--) {
        Token *token = &tokens->of[role];
        if (!load_token(token, data_dir_path(dir, "%s.token", role_name(role)).text, error))
            return false;
        for (TokenRole above = role + 1; above < ROLE_COUNT; above++) {
            if (!strcmp(token->text, tokens->of[above].text))
                return error_set(error, "%s.token and %s.token are the same", role_name(above),
                                 role_name(role));
        }
    }
    return true;
}

static bool tokens_equal(const Token *a, const Token *b)
{
    volatile int difference = 0;
    for (size_t i = 0; i < sizeof a->text; i++)
        difference |= a->text[i] ^ b->text[i];
    return difference == 0;
}

TokenRole tokens_role(const Tokens *tokens, const char *authorization)
{
    static const char scheme[] = "Bearer ";
    if (!authorization || strncasecmp(authorization, scheme, sizeof scheme - 1) != 0)
        return ROLE_NONE;
    const char *text = authorization + sizeof scheme - 1;
    text += strspn(text, " ");
    Token given = {0};
    if (strlen(text) >= sizeof given.text)
        return ROLE_NONE;
    memcpy(given.text, text, strlen(text));
    TokenRole role = ROLE_ADMIN;
    while (role > ROLE_NONE && !tokens_equal(&given, &tokens->of[role]))
        role--;
    return role;
}
