#include "admin/compare/pairs.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

/* The length of the random words that Byte Buddy, and so Hibernate and Mockito, put in names. */
enum { RANDOM_WORD_LENGTH = 8 };

Pair *pairs_find(const Pairs *pairs, const char *name)
{
    MapNode *node = map_find(&pairs->by_name, name);
    return node ? CONTAINER_OF(node, Pair, node) : NULL;
}

bool pairs_add(Pairs *pairs, const char *name, Maker maker, RunSide side, Cost cost)
{
    Pair *pair = pairs_find(pairs, name);
    if (!pair) {
        size_t size = strlen(name) + 1;
        pair = calloc(1, sizeof *pair + size);
        if (!pair)
            return false;
        memcpy(pair->name, name, size);
        map_add(&pairs->by_name, &pair->node, pair->name);
        pair->maker = maker;
        pair->next = pairs->first;
        pairs->first = pair;
    }
    Cost *sum = &pair->costs[side];
    sum->present = true;
    sum->parsed |= cost.parsed;
    sum->in_start |= cost.in_start;
    sum->open |= cost.open;
    sum->knows_stalls |= cost.knows_stalls;
    sum->setup_ns += cost.setup_ns;
    sum->code_ns += cost.code_ns;
    sum->busy_ns += cost.busy_ns;
    sum->stalled_ns += cost.stalled_ns;
    sum->disk_ns += cost.disk_ns;
    sum->shown_ns += cost.shown_ns;
    sum->stretches += cost.stretches;
    return true;
}

/* How much of a word is the same in every run: what comes before a counter, and nothing of a
 * hexadecimal or random word. */
static size_t lasting_length(const char *word, size_t length, bool follows_dollar)
{
    size_t letters = 0;
    while (letters < length && !isdigit((unsigned char)word[letters]))
        letters++;
    size_t capitals = 0;
    for (size_t i = 0; i < length; i++)
        capitals += isupper((unsigned char)word[i]) != 0;
    bool has_digit = letters < length;
    if (follows_dollar && length == RANDOM_WORD_LENGTH && (has_digit || capitals > 2) &&
        strncmp(word, "Proxy", strlen("Proxy")) != 0)
        return 0;
    return has_digit && strspn(word, "abcdef") >= letters ? 0 : letters;
}

/* The name with a star for each part that may differ from run to run. NULL if out of memory. */
static char *pattern_of(const char *name)
{
    char *pattern = malloc(strlen(name) + 1);
    char *out = pattern;
    for (const char *in = name; out && *in;) {
        size_t length = strcspn(in, ".$_-");
        size_t kept = lasting_length(in, length, in > name && in[-1] == '$');
        out = mempcpy(out, in, kept);
        if (kept < length)
            *out++ = '*';
        in += length;
        if (*in)
            *out++ = *in++;
    }
    if (out)
        *out = '\0';
    return pattern;
}

static bool is_unmatched(const Pair *pair)
{
    /* A generator may give its classes the source of the class that they extend. */
    const char *dollar = strchr(pair->name, '$');
    bool generated = pair->maker == MAKER_GENERATOR || (dollar && strchr(dollar + 1, '$'));
    return generated && pair->costs[RUN_A].present != pair->costs[RUN_B].present;
}

static RunSide only_side(const Pair *pair)
{
    return pair->costs[RUN_A].present ? RUN_A : RUN_B;
}

bool pairs_match_generated(Pairs *pairs)
{
    Pairs families = {0};
    bool ok = true;
    for (const Pair *pair = pairs->first; ok && pair; pair = pair->next) {
        if (!is_unmatched(pair))
            continue;
        char *pattern = pattern_of(pair->name);
        ok = pattern && pairs_add(&families, pattern, MAKER_GENERATOR, only_side(pair), (Cost){0});
        free(pattern);
    }
    /* New pairs come first in the list, so this loop does not meet those that it adds. */
    for (Pair *pair = pairs->first; ok && pair; pair = pair->next) {
        if (!is_unmatched(pair))
            continue;
        char *pattern = pattern_of(pair->name);
        const Pair *family = pattern ? pairs_find(&families, pattern) : NULL;
        ok = pattern != NULL;
        if (family && pair_is_in_both(family)) {
            RunSide side = only_side(pair);
            Cost cost = pair->costs[side];
            pair->costs[side] = (Cost){0};
            ok = pairs_add(pairs, pattern, MAKER_GENERATOR, side, cost);
        }
        free(pattern);
    }
    pairs_free(&families);
    return ok;
}

void pairs_free(Pairs *pairs)
{
    for (Pair *pair; (pair = pairs->first);) {
        pairs->first = pair->next;
        free(pair);
    }
    map_free(&pairs->by_name);
}
