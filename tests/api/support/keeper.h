/* keeper.h: for tests of programs' files, which use programs/Keeper.java. */
#ifndef TESTS_API_KEEPER_H
#define TESTS_API_KEEPER_H

#include "tests/api/support/client.h"

#include <sys/stat.h>

/* Waits for the first line that the holder of a name, or an id, prints. */
const char *first_line(const char *isolate);

/* That line, if it is a note: its folder and its diary. */
json_t *note_of(const char *isolate);

#define expect_diary(isolate, diary) expect_text(text_at(note_of(isolate), "diary"), diary)

/* PUTs a spec for Keeper. */
Reply declare_keeper(const char *name, const char *fields);

Reply upload(const char *name, const void *data, size_t size);

/* Uploads a jar in which Keeper finds that version. */
void upload_version(const char *name, const char *version);

bool exists(const char *path);

/* Of a file that must exist. A link is not followed. */
struct stat status_of(const char *path);

/* How many entries a folder has, hidden ones too. */
size_t entry_count(const char *folder);

#endif
