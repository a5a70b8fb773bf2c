/* Functions of many signatures, for the tests of downcalls and upcalls. */
#include <errno.h>
#include <fenv.h>
#include <pthread.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <unistd.h>

/* ---- Scalars ---- */

int probe_counter = 7;

void bump(void)
{
    probe_counter++;
}

int add(int a, int b)
{
    return a + b;
}

#define NEGATE(name, type)         \
    type negate_##name(type value) \
    {                              \
        return (type)-value;       \
    }
NEGATE(byte, int8_t)
NEGATE(char, uint16_t)
NEGATE(short, int16_t)
NEGATE(long, int64_t)
NEGATE(float, float)
NEGATE(double, double)

bool negate_boolean(bool value)
{
    return !value;
}

/* More of both kinds than there are registers, and more than a compiled Java method may have. */
#define SIX(n) int8_t a##n, double b##n, int c##n, float d##n, int64_t e##n, int16_t f##n
#define NAMES(n) a##n, b##n, c##n, d##n, e##n, f##n
#define WEIGH(n) ((n) * (a##n + 2 * b##n + 3 * c##n + 4 * d##n + 5 * (double)e##n + 6 * f##n))

double weigh(SIX(1), SIX(2), SIX(3), SIX(4), SIX(5))
{
    return WEIGH(1) + WEIGH(2) + WEIGH(3) + WEIGH(4) + WEIGH(5);
}

double relay_weigh(__typeof__(weigh) *function, SIX(1), SIX(2), SIX(3), SIX(4), SIX(5))
{
    return 1 + function(NAMES(1), NAMES(2), NAMES(3), NAMES(4), NAMES(5));
}

/* The arguments are pairs of a long and a double. */
double sum_pairs(int count, ...)
{
    va_list list;
    va_start(list, count);
    double sum = 0;
    for (int i = 1; i <= count; i++) {
        sum += (double)(i * va_arg(list, int64_t));
        sum += i * va_arg(list, double);
    }
    va_end(list);
    return sum;
}

/* Takes any arguments, so that any number of them can be on the stack. */
bool is_stack_aligned(__attribute__((unused)) int first, ...)
{
    return (uintptr_t)__builtin_frame_address(0) % 16 == 0;
}

int fail_with(int error)
{
    errno = error;
    return -1;
}

void scale(int *values, int count, int factor)
{
    for (int i = 0; i < count; i++)
        values[i] *= factor;
}

/* ---- Structures and unions: one for each way of passing and returning them ---- */

#define AGGREGATE(name, definition, change)                            \
    typedef definition name;                                           \
    name change_##name(name value, int by)                             \
    {                                                                  \
        change;                                                        \
        return value;                                                  \
    }                                                                  \
    name relay_##name(name (*function)(name, int), name value, int by) \
    {                                                                  \
        return change_##name(function(value, by), by);                 \
    }
/* clang-format off */
AGGREGATE(Odd, struct { int8_t a[3]; }, value.a[0]--; value.a[2] = (int8_t)by)
AGGREGATE(Floats, struct { float a; float b; }, value.a += (float)by; value.b *= 2)
AGGREGATE(Longs, struct { int64_t a; int64_t b; }, value.a += by; value.b *= 2)
AGGREGATE(Doubles, struct { double a; double b; }, value.a += by; value.b *= 2)
AGGREGATE(LongDouble, struct { int64_t a; double b; }, value.a += by; value.b *= 2)
AGGREGATE(DoubleInt, struct { double a; int b; }, value.a += by; value.b *= 2)
AGGREGATE(Large, struct { int64_t a[5]; }, value.a[0] += by; value.a[4] *= 2)
AGGREGATE(Either, union { int a; float b; }, value.a += by)
/* clang-format on */

/* ---- Upcalls ---- */

int apply(int (*function)(int), int value)
{
    return function(value);
}

typedef struct {
    int (*function)(int);
    int value;
    pthread_t thread;
} Job;

static void *run_job(void *context)
{
    Job *job = context;
    job->value = job->function(job->function(job->value));
    return NULL;
}

int apply_on_threads(int (*function)(int))
{
    enum { COUNT = 4 };
    Job jobs[COUNT];
    int sum = 0;
    for (int i = 0; i < COUNT; i++) {
        jobs[i] = (Job){.function = function, .value = i};
        pthread_create(&jobs[i].thread, NULL, run_job, &jobs[i]);
    }
    for (int i = 0; i < COUNT; i++) {
        pthread_join(jobs[i].thread, NULL);
        sum += jobs[i].value;
    }
    return sum;
}

static void *run_job_for_ever(void *context)
{
    for (;;)
        run_job(context);
    return NULL;
}

void apply_for_ever(int (*function)(int))
{
    static Job job;
    job.function = function;
    pthread_create(&job.thread, NULL, run_job_for_ever, &job);
}

/* -1 if the function has not left the mode as it found it. */
int apply_rounding_up(int (*function)(int), int value)
{
    volatile float one = 1;
    fesetround(FE_UPWARD);
    int result = function(value);
    volatile bool rounds_up = one + 1e-10F > one;
    fesetround(FE_TONEAREST);
    return rounds_up ? result : -1;
}

/* ---- Waiting and printing ---- */

/* Sets the flag to 1, and returns once it is 2. */
int await_flag(atomic_int *flag)
{
    for (*flag = 1; *flag != 2;)
        usleep(1000);
    return *flag;
}

void greet(const char *name)
{
    printf("hello from C, %s\n", name);
}
