#include "host/crash.h"

#include <errno.h>
#include <execinfo.h>
#include <string.h>
#include <sys/prctl.h>
#include <unwind.h>

#include "interp/compiled.h"
#include "os/futex.h"
#include "os/interrupted.h"
#include "os/own_threads.h"
#include "os/rescue.h"
#include "runtime/describe.h"
#include "runtime/isolate.h"
#include "runtime/known.h"
#include "runtime/strings.h"

/* How long the crashing thread and the thread that writes the report wait for each other. */
#define PATIENCE_NS (5 * NS_PER_SECOND)

enum {
    TEXT_BYTES = 64 * 1024,
    NAME_BYTES = 256,
    MAX_JAVA_FRAMES = 128,
    MAX_C_FRAMES = 48,
    WRITER_STACK_BYTES = 256 * 1024,
};

enum { QUIET, BEGUN, COMPOSED, WRITTEN };

static struct {
    _Atomic uint32_t stage; /* A futex. */
    _Atomic pid_t composer;
    int fd;
    void (*blame)(uint64_t fingerprint);

    uint64_t culprit;
    Thread *t;
    const siginfo_t *info;
    const ucontext_t *interrupted;
    void *c_frames[MAX_C_FRAMES];
    int c_frame_count;
    uintptr_t last_stack_pointer; /* Of the outermost frame in c_frames. */

    char text[TEXT_BYTES];
    size_t length;
} crash;

static _Thread_local uint64_t worked_for;

void crash_work_for(uint64_t fingerprint)
{
    worked_for = fingerprint;
}

static void add(const char *text)
{
    for (; *text && crash.length < sizeof crash.text; text++)
        crash.text[crash.length++] = *text;
}

/* Adds a name that the program chose. Control characters become spaces, so that the name cannot
 * break the report's lines. */
static void add_name(const char *name)
{
    for (size_t i = 0; name[i] && i < NAME_BYTES; i++)
        add((char[]){(unsigned char)name[i] < ' ' ? ' ' : name[i], '\0'});
}

static void add_number(uint64_t value, unsigned base)
{
    char digits[sizeof "18446744073709551615"] = "";
    char *first = digits + sizeof digits - 1;
    do
        *--first = "0123456789abcdef"[value % base];
    while (value /= base);
    add(first);
}

static bool was_sent(void)
{
    return crash.info->si_code <= 0 && crash.info->si_pid != getpid();
}

static void describe_signal(void)
{
    const siginfo_t *info = crash.info;
    add(ATOLL_CRASH_HEADLINE "SIG");
    add(sigabbrev_np(info->si_signo));
    if (info->si_code > 0) {
        add(" at address 0x");
        add_number((uintptr_t)info->si_addr, 16);
    } else if (was_sent()) {
        add(", sent by process ");
        add_number((uint64_t)info->si_pid, 10);
    }
    add("\nVersion: " ATOLL_VERSION "\n");
}

static const char *name_of(const Isolate *isolate)
{
    const AtollSpec *spec = &isolate->options->spec;
    const char *names[] = {spec->label, spec->main_class, spec->jar, spec->module,
                           spec->source_file};
    for (size_t i = 0; i < COUNT_OF(names) && !isolate_is_template(isolate); i++)
        if (names[i])
            return names[i];
    return isolate_is_template(isolate) ? "a template that is being built" : "unnamed";
}

static void describe_isolate(void)
{
    if (!was_sent())
        crash.culprit = crash.t ? crash.t->isolate->options->spec.fingerprint : worked_for;
    add("Isolate: ");
    add_name(crash.t ? name_of(crash.t->isolate) : "none");
    add("\n");
}

static void describe_thread(void)
{
    const Thread *t = crash.t;
    char name[NAME_BYTES] = "";
    const Object *string = t && t->object ? library_thread_name(t) : NULL;
    if (string)
        string_copy_utf8(t, string, name, sizeof name);
    else
        prctl(PR_GET_NAME, name);
    add("Thread: \"");
    add_name(name);
    add("\", tid ");
    add_number((uint64_t)gettid(), 10);
    add(t && t->library.is_in_native_code ? ", in native code (JNI)\n" : "\n");
}

/* Skips the signal handler's own frames, which come first. Compiled Java code has no unwind tables,
 * so the walk ends at its first frame. */
static _Unwind_Reason_Code note_c_frame(struct _Unwind_Context *frame, void *has_passed_handler)
{
    int is_interrupted = 0;
    uintptr_t pc = _Unwind_GetIPInfo(frame, &is_interrupted);
    if (*(bool *)has_passed_handler && pc) {
        crash.c_frames[crash.c_frame_count++] = (void *)pc;
        crash.last_stack_pointer = _Unwind_GetCFA(frame);
    }
    *(bool *)has_passed_handler |= is_interrupted;
    return crash.c_frame_count < MAX_C_FRAMES ? _URC_NO_REASON : _URC_END_OF_STACK;
}

static void gather_c_frames(void)
{
    crash.c_frames[crash.c_frame_count++] = (void *)interrupted_pc(crash.interrupted);
    crash.last_stack_pointer = interrupted_stack_pointer(crash.interrupted);
    _Unwind_Backtrace(note_c_frame, &(bool){false});
}

/* bci is negative if it is not known. */
static void describe_frame(const Method *method, int bci, bool is_compiled)
{
    char name[NAME_BYTES];
    const ClassFile *file = method->holder->file;
    describe_class_into(method->holder, name, sizeof name);
    int line = method_line_number(method, bci);
    add("\tat ");
    add_name(name);
    add(".");
    add_name(method_name(method));
    add("(");
    add_name(method->flags & ACC_NATIVE ? "Native Method"
             : file->source_file        ? file->source_file
                                        : "Unknown Source");
    if (line >= 0) {
        add(":");
        add_number((uint64_t)line, 10);
    }
    add(is_compiled ? ") compiled\n" : ")\n");
}

static bool is_instruction_of(const Method *method, uintptr_t address)
{
    const Code *code = method->code;
    size_t offset = code ? address - (uintptr_t)code->instructions : 0;
    return code && offset < code->instruction_count * sizeof(Instruction) &&
           offset % sizeof(Instruction) == 0;
}

/* The interpreter keeps its instruction pointer in a register, and saves it in the frame only for
 * calls. So look for a register that points into the method's instructions. */
static void recover_position(Frame *frame)
{
    for (unsigned i = 0; i < INTERRUPTED_REGISTERS; i++) {
        uintptr_t value = interrupted_register(crash.interrupted, i);
        if (is_instruction_of(frame->method, value))
            frame->ip = (const Instruction *)value;
    }
}

static void describe_java_stack(void)
{
    Thread *t = crash.t;
    if (!t || t->stack.frame == t->stack.frames_end)
        return;
    add("Java stack:\n");
    const Method *running = NULL;
    if (t->stack.frame->method)
        recover_position(t->stack.frame);
    else
        running = compiled_expose_frames(t, (uintptr_t)crash.c_frames[crash.c_frame_count - 1],
                                         crash.last_stack_pointer, crash.c_frame_count > 1);
    if (running)
        describe_frame(running, -1, true);

    FrameIterator it = frames_of(t);
    for (unsigned count = 0; count < MAX_JAVA_FRAMES && frames_next(&it); count++) {
        bool has_position =
            it.compiled || !it.frame || is_instruction_of(it.method, (uintptr_t)it.frame->ip);
        describe_frame(it.method, has_position ? frames_bci(&it) : -1, it.compiled != NULL);
    }
    if (frames_next(&it))
        add("\t...\n");
}

static void call_part(void *part)
{
    (*(void (**)(void))part)();
}

/* A part is given up at a page that is lost, as at any other fault. */
static void attempt(void (*part)(void))
{
    if (!rescue_attempt(call_part, (void *)&part) && part != gather_c_frames)
        add(crash.text[crash.length - 1] == '\n' ? "\t(unreadable)\n" : " (unreadable)\n");
}

static bool await_stage(uint32_t wanted, int64_t deadline)
{
    for (uint32_t seen = 0; (seen = crash.stage) < wanted && clock_now() < deadline;)
        futex_wait(&crash.stage, seen, deadline);
    return crash.stage >= wanted;
}

void crash_report(Thread *t, const siginfo_t *info, const ucontext_t *interrupted)
{
    pid_t first = 0;
    if (!atomic_compare_exchange_strong(&crash.composer, &first, gettid())) {
        if (first == gettid() && crash.stage == BEGUN)
            rescue_escape();
        while (first != gettid())
            pause();
        return;
    }
    crash.t = t;
    crash.info = info;
    crash.interrupted = interrupted;
    futex_advance(&crash.stage);
    attempt(describe_signal);
    attempt(describe_isolate);
    attempt(describe_thread);
    attempt(gather_c_frames);
    attempt(describe_java_stack);
    add("C stack:\n");
    futex_advance(&crash.stage);
    await_stage(WRITTEN, clock_after(1, PATIENCE_NS));
}

static void *write_report(__attribute__((unused)) void *unused)
{
    pthread_setname_np(pthread_self(), "atoll-crash");
    own_threads_enter();
    await_stage(BEGUN, INT64_MAX);
    bool is_whole = await_stage(COMPOSED, clock_after(1, PATIENCE_NS));
    for (size_t done = 0; done < crash.length;) {
        ssize_t count = write(crash.fd, crash.text + done, crash.length - done);
        if (count < 0 && errno != EINTR)
            break;
        done += count > 0 ? (size_t)count : 0;
    }
    if (is_whole)
        backtrace_symbols_fd(crash.c_frames, crash.c_frame_count, crash.fd);
    if (crash.culprit && crash.blame)
        crash.blame(crash.culprit);
    if (!is_whole)
        raise(SIGKILL);
    futex_advance(&crash.stage);
    return NULL;
}

int crash_init(const AtollOptions *options)
{
    crash.fd = options->crash_fd ? options->crash_fd : STDERR_FILENO;
    crash.blame = options->blame;
    pthread_t thread;
    pthread_attr_t attributes;
    sigset_t all;
    sigfillset(&all);
    pthread_attr_init(&attributes);
    pthread_attr_setdetachstate(&attributes, PTHREAD_CREATE_DETACHED);
    pthread_attr_setstacksize(&attributes, WRITER_STACK_BYTES);
    pthread_attr_setsigmask_np(&attributes, &all);
    int error = pthread_create(&thread, &attributes, write_report, NULL);
    pthread_attr_destroy(&attributes);
    return error;
}
