/* foreign_call.h: calls a library's function, with any number of arguments.
 *
 * It rests on what native_call.h says of the System V convention. Arguments that find no register
 * go on the stack in their order, in a word each. */
#ifndef VM_JDK_JNI_X86_64_FOREIGN_CALL_H
#define VM_JDK_JNI_X86_64_FOREIGN_CALL_H

#include "jdk/x86_64/native_call.h"

/* A method has at most 255 parameters (JVMS 4.3.3). Most calls pass few on the stack, or none. */
enum { FOREIGN_WORDS = 6, FOREIGN_REALS = 8, FOREIGN_FEW_STACKED = 8, FOREIGN_MAX_STACKED = 255 };

typedef struct {
    int64_t words[FOREIGN_FEW_STACKED];
} FewStacked;

typedef struct {
    int64_t words[FOREIGN_MAX_STACKED];
} ManyStacked;

typedef struct {
    unsigned word_count;
    unsigned real_count;
    unsigned stacked_count;
    int64_t words[FOREIGN_WORDS];
    double reals[FOREIGN_REALS];
    union {
        FewStacked few;
        ManyStacked many;
    } stacked;
} ForeignArguments;

static inline void foreign_call_begin(ForeignArguments *args)
{
    memset(args, 0, offsetof(ForeignArguments, stacked) + sizeof(FewStacked));
}

/* bits has a float in its lower half, and a smaller integer extended to at least 32 bits. */
static inline void foreign_call_add(ForeignArguments *args, bool is_real, int64_t bits)
{
    if (is_real && args->real_count < FOREIGN_REALS)
        memcpy(&args->reals[args->real_count++], &bits, sizeof bits);
    else if (!is_real && args->word_count < FOREIGN_WORDS)
        args->words[args->word_count++] = bits;
    else
        args->stacked.many.words[args->stacked_count++] = bits;
}

#define FOREIGN_CALL(function, w, r, stacked)                                                     \
    ((CallResult(*)(int64_t, int64_t, int64_t, int64_t, int64_t, int64_t, double, double, double, \
                    double, double, double, double, double, __typeof__(stacked)))(function))(     \
        (w)[0], (w)[1], (w)[2], (w)[3], (w)[4], (w)[5], (r)[0], (r)[1], (r)[2], (r)[3], (r)[4],   \
        (r)[5], (r)[6], (r)[7], stacked)

static inline CallResult foreign_call(void (*function)(void), const ForeignArguments *args)
{
    if (args->stacked_count <= FOREIGN_FEW_STACKED)
        return FOREIGN_CALL(function, args->words, args->reals, args->stacked.few);
    return FOREIGN_CALL(function, args->words, args->reals, args->stacked.many);
}

#endif
