/* source.h: the release of Java that a source file shows that it needs, short of compiling it. */
#ifndef ADMIN_JDKS_SOURCE_H
#define ADMIN_JDKS_SOURCE_H

/* Each is a release from 21 on, or 0. */
typedef struct {
    int by_syntax; /* No earlier one can compile or launch it. */
    int by_names;  /* It has a name from that release's library, which could be its own too. */
} SourceNeeds;

SourceNeeds source_needs(const char *text);

#endif
