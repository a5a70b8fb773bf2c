/* seeds.h: the profiles that come with a snapshot; see interp/compiled.h. */
#ifndef VM_JIT_SEEDS_H
#define VM_JIT_SEEDS_H

#include "interp/compiled.h"

/* For a method whose profile has just been started. seeds may be NULL. */
void seeds_plant(const ProfileSeeds *seeds, MethodData *data);

#endif
