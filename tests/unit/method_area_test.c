#include "atoll.h"
#include "classes/method_area.h"
#include "classfile/symbols.h"

#include <criterion/criterion.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

/* In a child without handlers, so that a sanitizer does not take the fault for its own. */
static bool write_faults(const void *address)
{
    pid_t child = fork();
    if (child == 0) {
        prctl(PR_SET_DUMPABLE, false);
        signal(SIGSEGV, SIG_DFL);
        volatile char *byte = (volatile char *)address;
        *byte = *byte;
        _exit(0);
    }
    int status = 0;
    cr_assert(waitpid(child, &status, 0) == child);
    return WIFSIGNALED(status) && WTERMSIG(status) == SIGSEGV;
}

static void start_vm(void)
{
    AtollError error;
    cr_assert(atoll_init(&(AtollOptions){0}, &error), "%s", error.message);
}

Test(method_area, a_write_to_a_bootstrap_class_faults, .init = start_vm)
{
    const Class *string = method_area_base_class("java/lang/String");
    const Method *length = class_declared_method(string, "length", "()I");
    cr_assert_str_eq(method_name(length), "length");

    cr_assert(write_faults(string));
    cr_assert(write_faults(string->name));
    cr_assert(write_faults(string->file));
    cr_assert(write_faults(length));
    cr_assert(write_faults(method_bytecode(length)));
    cr_assert(!write_faults(&string));
}

Test(method_area, classes_share_their_text, .init = start_vm)
{
    const Class *string = method_area_base_class("java/lang/String");
    cr_assert_eq(string->file->super_name, string->super->name);
}

Test(symbols, the_longest_fit_in_the_room_reserved_for_them, .init = start_vm)
{
    enum { COUNT = 100 };
    static char text[UINT16_MAX];
    memset(text, 'x', sizeof text);
    cr_assert(symbols_reserve(COUNT, COUNT * sizeof text));
    uint32_t symbols[COUNT];
    for (int i = 0; i < COUNT; i++)
        symbols[i] = symbols_intern(text, (uint16_t)(UINT16_MAX - i));
    for (int i = 0; i < COUNT; i++) {
        cr_assert_eq(strlen(symbols_base() + symbols[i]), sizeof text - (size_t)i);
        cr_assert_eq(symbols_intern(text, (uint16_t)(UINT16_MAX - i)), symbols[i]);
    }
}

Test(classfile, differs_from_bytes_with_any_change, .init = start_vm)
{
    Bytes original = image_find_class("java.base", "java/lang/Double").bytes;
    uint8_t *copy = calloc(1, original.length + 1);
    Bytes bytes = {memcpy(copy, original.data, original.length), original.length};
    Space *space = space_new_private();
    const ClassFile *file = classfile_parse(space, bytes, (ParseOptions){0}, &(ClassFileError){0});
    cr_assert(file && classfile_has_bytes(file, bytes, false));
    cr_assert_not(classfile_has_bytes(file, (Bytes){copy, bytes.length + 1}, false));
    for (uint32_t i = 0; i < bytes.length; i++) {
        cr_assert_not(classfile_has_bytes(file, (Bytes){copy, i}, false), "cut at %u", i);
        copy[i] ^= 1;
        cr_assert_not(classfile_has_bytes(file, bytes, false), "changed at %u", i);
        copy[i] ^= 1;
    }
    space_free(space);
    free(copy);
}
