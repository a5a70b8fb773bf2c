#include "admin/supervisor/quarantine.h"

#include "admin/support/mark.h"
#include "base/hash.h"

#include <stdlib.h>

uint64_t quarantine_fingerprint(const json_t *spec)
{
    static const char *const fields[] = {"main_class", "jar",  "module", "source_file",
                                         "classpath",  "args", "cwd"};
    uint64_t hash = 0;
    for (size_t i = 0; i < sizeof fields / sizeof *fields; i++) {
        char *text = json_dumps(json_object_get(spec, fields[i]), JSON_ENCODE_ANY | JSON_COMPACT);
        if (!text)
            return 0;
        uint64_t part = hash_words(text, strlen(text));
        hash = hash_word(hash, (const char *)&part);
        free(text);
    }
    return hash >> 2 | UINT64_C(1) << 62; /* A mark's number is positive. */
}

void quarantine_impose(const DataDir *dir, uint64_t fingerprint)
{
    mark_set(dir, MARK_CRASHED, (int64_t)fingerprint);
}

bool quarantine_holds(const DataDir *dir, uint64_t fingerprint)
{
    return mark_is_set(dir, MARK_CRASHED, (int64_t)fingerprint);
}
