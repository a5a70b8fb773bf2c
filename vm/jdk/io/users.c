#include "jdk/io/users.h"

#include <grp.h>
#include <pwd.h>
#include <unistd.h>

typedef enum { USER_BY_ID, USER_BY_NAME, GROUP_BY_ID, GROUP_BY_NAME } Question;

/* A user or a group. The name is NULL if there is no such entry. */
typedef struct {
    const char *name;
    id_t id;
    gid_t group;
} Account;

/* Returns 0 or an errno value. The answer's name is in the buffer. */
static int ask(Question question, Account *account, char *buffer, size_t size)
{
    struct passwd user_entry;
    struct passwd *user = NULL;
    struct group group_entry;
    struct group *group = NULL;
    int error = 0;
    switch (question) {
    case USER_BY_ID:
        error = getpwuid_r(account->id, &user_entry, buffer, size, &user);
        break;
    case USER_BY_NAME:
        error = getpwnam_r(account->name, &user_entry, buffer, size, &user);
        break;
    case GROUP_BY_ID:
        error = getgrgid_r(account->id, &group_entry, buffer, size, &group);
        break;
    case GROUP_BY_NAME:
        error = getgrnam_r(account->name, &group_entry, buffer, size, &group);
        break;
    }
    if (user)
        *account = (Account){user->pw_name, user->pw_uid, user->pw_gid};
    else if (group)
        *account = (Account){group->gr_name, group->gr_gid, group->gr_gid};
    return user || group ? 0 : error ? error : ENOENT;
}

/* Completes the account, or returns -1 with errno set, to ENOENT if there is no such entry. */
static int look_up(Thread *t, Question question, Account *account)
{
    int error = ERANGE;
    for (size_t size = 1024; error == ERANGE || error == EINTR; size *= error == ERANGE ? 4 : 1) {
        char *buffer = exception_pending(t) ? NULL : scratch_alloc(t, size);
        error = buffer ? SYSTEM_CALL_ONCE(t, ask(question, account, buffer, size)) : ENOMEM;
    }
    errno = error;
    return error ? -1 : 0;
}

const char *user_name(Thread *t, uid_t user)
{
    Account account = {.id = user};
    return look_up(t, USER_BY_ID, &account) == 0 ? account.name : NULL;
}

static Object *name_of(Thread *t, Question question, id_t id)
{
    Account account = {.id = id};
    return check_unix(t, look_up(t, question, &account)) < 0 ? NULL
                                                             : bytes_from_text(t, account.name);
}

static int32_t id_of(Thread *t, Question question, const char *name)
{
    Account account = {.name = name};
    if (look_up(t, question, &account) == 0)
        return (int32_t)account.id;
    return errno == ENOENT ? -1 : check_unix(t, -1);
}

static Object *unix_user_name(Thread *t, int32_t id)
{
    return name_of(t, USER_BY_ID, id);
}

static Object *unix_group_name(Thread *t, int32_t id)
{
    return name_of(t, GROUP_BY_ID, id);
}

static int32_t unix_user_id(Thread *t, const char *name)
{
    return id_of(t, USER_BY_NAME, name);
}

static int32_t unix_group_id(Thread *t, const char *name)
{
    return id_of(t, GROUP_BY_NAME, name);
}

static const Native dispatcher_natives[] = {
    NATIVE("getpwuid(I)L", unix_user_name),
    NATIVE("getgrgid(I)L", unix_group_name),
    NATIVE("getpwnam0(J)I", unix_user_id),
    NATIVE("getgrnam0(J)I", unix_group_id),
};

static void login_describe_user(Thread *t, Handle self)
{
    int count = getgroups(0, NULL);
    gid_t *groups = scratch_alloc(t, (count + 1) * sizeof *groups);
    if (!groups)
        return;
    count = getgroups(count, groups);
    Object *array = heap_alloc_primitives(t, 'J', count);
    if (!array)
        return;
    for (int i = 0; i < count; i++)
        ARRAY_DATA(array, int64_t)[i] = groups[i];
    JDK_SET_REF(t, handle_get(self), "groups", array);

    Account account = {.id = getuid(), .group = getgid()};
    bool is_known = look_up(t, USER_BY_ID, &account) == 0 && !exception_pending(t);
    Object *name = is_known ? string_new(t, account.name) : NULL;
    JDK_SET_REF(t, handle_get(self), "username", name);
    JDK_FIELD(handle_get(self), int64_t, "uid") = account.id;
    JDK_FIELD(handle_get(self), int64_t, "gid") = account.group;
}

static const Native login_natives[] = {
    NATIVE("getUnixInfo()V", login_describe_user),
};

const NativeClass user_natives[] = {
    NATIVE_CLASS("sun/nio/fs/UnixNativeDispatcher", dispatcher_natives),
    NATIVE_CLASS("com/sun/security/auth/module/UnixSystem", login_natives),
    {0},
};
