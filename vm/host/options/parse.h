/* parse.h: reading java's options, from a spec and from its environment. */
#ifndef VM_HOST_OPTIONS_PARSE_H
#define VM_HOST_OPTIONS_PARSE_H

#include "runtime/options.h"

/* Copies the spec, and never touches the disk. NULL if it fails. */
const Options *options_parse(const AtollSpec *spec, IsolateKind kind, AtollError *error);
void options_free(const Options *options);

#endif
