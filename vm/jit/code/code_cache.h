/* code_cache.h: the memory that machine code runs from.
 *
 * It is mapped twice, once to write and once to run, so no page has both rights. Any thread may
 * call these. */
#ifndef VM_JIT_CODE_CODE_CACHE_H
#define VM_JIT_CODE_CODE_CACHE_H

#include "jit/code/compiled_method.h"

enum { CODE_CACHE_BYTES = 256 << 20 };

/* False, with errno set, if it cannot be mapped. */
bool code_cache_init(void);

/* Copies code->code_bytes of machine code in, and sets code->entry. False if the cache is full. */
bool code_cache_add(Compiled *code, const uint8_t *bytes);

/* No thread may be running the code. */
void code_cache_remove(const Compiled *code);

/* Frees the pages that hold no code. */
void code_cache_give_back_pages(void);

bool code_cache_contains(uintptr_t address);

/* Whether some code has not fitted since any was last removed. */
bool code_cache_is_full(void);

/* The cache is crowded once it is three quarters full. From then on, a domain may add code only
 * while it holds less than an eighth of the free space. So each greedy program gets less than the
 * one before, and there is always room for a small one. */
bool code_cache_is_crowded(void);
bool code_cache_is_within_share(size_t held_bytes);

size_t code_cache_used(void);

#endif
