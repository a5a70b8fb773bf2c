#include "runtime/options.h"

#include <string.h>

static const char *last_value(AtollPairs pairs, const char *key)
{
    for (size_t i = pairs.count; i-- > 0;)
        if (strcmp(pairs.items[i].key, key) == 0)
            return pairs.items[i].value;
    return NULL;
}

const char *options_property(const Options *options, const char *key)
{
    return last_value(options->properties, key);
}

const char *options_env(const Options *options, const char *name)
{
    return last_value(options->spec.env, name);
}
