#include "jdk/requirements.h"

#include <stdio.h>
#include <string.h>

#include "classes/image.h"
#include "classfile/names.h"
#include "runtime/library.h"
#include "runtime/refusal.h"
#include "runtime/types.h"

/* Members are separated by spaces. A static field starts with a plus sign, and a method is followed
 * by its descriptor. */
typedef struct {
    const char *name;
    const char *members;
} Requirement;

#define EXECUTABLE_FIELDS                                                       \
    "clazz slot modifiers parameterTypes exceptionTypes signature annotations " \
    "parameterAnnotations"

static const Requirement of_base[] = {
    {"com/sun/crypto/provider/AESCrypt", "K"},
    {"com/sun/crypto/provider/CipherBlockChaining", "r"},
    {"com/sun/crypto/provider/CounterMode", "counter encryptedCounter used"},
    {"com/sun/crypto/provider/FeedbackCipher", "embeddedCipher"},
    {"java/io/File", "path +fs"},
    {"java/io/FileDescriptor", "fd append"},
    {"java/io/FileInputStream", "fd"},
    {"java/io/FileOutputStream", "fd"},
    {"java/io/RandomAccessFile", "fd"},
    {"java/io/UnixFileSystem", "userDir"},
    {"java/lang/AssertionStatusDirectives", "classes classEnabled packages packageEnabled deflt"},
    {"java/lang/Boolean", "value"},
    {"java/lang/Byte", "value"},
    {"java/lang/Character", "value"},
    {"java/lang/Class", "name classRedefinedCount"},
    {"java/lang/ClassLoader",
     "checkPackageAccess(Ljava/lang/Class;Ljava/security/ProtectionDomain;)V"},
    {"java/lang/Double", "value"},
    {"java/lang/Float", "value"},
    {"java/lang/Integer", "value"},
    {"java/lang/Long", "value"},
    {"java/lang/ProcessHandleImpl$Info", "command commandLine arguments startTime totalTime user"},
    {"java/lang/SecurityManager", "initialized"},
    {"java/lang/Short", "value"},
    {"java/lang/StackFrameInfo", "memberName bci"},
    {"java/lang/StackStreamFactory",
     "+FILL_CLASS_REFS_ONLY +GET_CALLER_CLASS +SHOW_HIDDEN_FRAMES +FILL_LIVE_STACK_FRAMES"},
    {"java/lang/StackStreamFactory$AbstractStackWalker", "doStackWalk(JIIII)Ljava/lang/Object;"},
    {"java/lang/StackTraceElement", "declaringClassObject declaringClass methodName fileName "
                                    "lineNumber classLoaderName moduleName moduleVersion"},
    {"java/lang/String", "hash hashIsZero"},
    {"java/lang/System", "+in +out +err +props +bootLayer"},
    {"java/lang/Terminator", "+handler"},
    {"java/lang/Thread", "priority stackSize inheritedAccessControlContext exit()V "
                         "dispatchUncaughtException(Ljava/lang/Throwable;)V"},
    {"java/lang/Throwable", "backtrace depth detailMessage stackTrace"},
    {"java/lang/invoke/CallSite", "target"},
    {"java/lang/invoke/MemberName", "clazz name type flags method"},
    {"java/lang/invoke/MethodHandleStatics",
     "+CUSTOMIZE_THRESHOLD +DONT_INLINE_THRESHOLD +PROFILE_GWT"},
    {"java/lang/invoke/MethodType", "ptypes rtype"},
    {"java/lang/reflect/Constructor", EXECUTABLE_FIELDS},
    {"java/lang/reflect/Field",
     "clazz slot modifiers name type signature annotations trustedFinal"},
    {"java/lang/reflect/Method", EXECUTABLE_FIELDS " name returnType annotationDefault"},
    {"java/lang/reflect/Parameter", "name executable modifiers index"},
    {"java/lang/reflect/RecordComponent",
     "clazz name type accessor signature annotations typeAnnotations"},
    {"java/net/AbstractPlainDatagramSocketImpl", "connected timeout"},
    {"java/net/AbstractPlainSocketImpl", "timeout"},
    {"java/net/DatagramPacket", "buf offset length bufLength address port"},
    {"java/net/DatagramSocketImpl", "fd localPort"},
    {"java/net/Inet6Address", "holder6"},
    {"java/net/Inet6Address$Inet6AddressHolder", "ipaddress scope_id scope_ifname"},
    {"java/net/InetAddress", "holder +impl +preferIPv6Address"},
    {"java/net/InetAddress$InetAddressHolder", "address"},
    {"java/net/InetAddressContainer", "addr"},
    {"java/net/InterfaceAddress", "address broadcast maskLength"},
    {"java/net/NetworkInterface", "name displayName index addrs bindings childs parent virtual"},
    {"java/net/SocketImpl", "fd address port localport"},
    {"java/nio/Buffer", "address capacity"},
    {"java/security/AccessControlContext", "context privilegedContext isPrivileged isAuthorized"},
    {"java/util/ImmutableCollections", "+SALT32L +REVERSE"},
    {"java/util/Locale", "+defaultLocale"},
    {"java/util/Properties", "defaults"},
    {"java/util/concurrent/locks/AbstractOwnableSynchronizer", "exclusiveOwnerThread"},
    {"java/util/concurrent/locks/AbstractQueuedSynchronizer", "tail"},
    {"java/util/concurrent/locks/AbstractQueuedSynchronizer$ConditionObject", "this$0"},
    {"java/util/concurrent/locks/AbstractQueuedSynchronizer$Node", "prev waiter"},
    {"java/util/zip/Inflater", "inputConsumed outputConsumed"},
    {"jdk/internal/loader/BuiltinClassLoader", "ucp"},
    {"jdk/internal/loader/ClassLoaders", "+BOOT_LOADER +APP_LOADER"},
    {"jdk/internal/loader/NativeLibraries$NativeLibraryImpl", "handle jniVersion"},
    {"jdk/internal/misc/UnsafeConstants", "+ADDRESS_SIZE0 +PAGE_SIZE +UNALIGNED_ACCESS"},
    {"jdk/internal/misc/VM", "+savedProps +directMemory"},
    {"jdk/internal/module/ModulePatcher$PatchedModuleReader", "finders"},
    {"jdk/internal/reflect/ConstantPool", "constantPoolOop"},
    {"jdk/internal/util/StaticProperty", "+JAVA_HOME +USER_DIR +USER_HOME +USER_NAME "
                                         "+JAVA_IO_TMPDIR +JAVA_LIBRARY_PATH +JDK_SERIAL_FILTER "
                                         "+JDK_SERIAL_FILTER_FACTORY"},
    {"jdk/internal/util/SystemProps$Raw", "+_sun_jnu_encoding_NDX +FIXED_LENGTH"},
    {"sun/nio/ch/FileChannelImpl", "fd"},
    {"sun/nio/ch/FileKey", "st_dev st_ino"},
    {"sun/nio/fs/UnixFileAttributes",
     "st_mode st_ino st_dev st_rdev st_nlink st_uid st_gid st_size st_atime_sec st_atime_nsec "
     "st_mtime_sec st_mtime_nsec st_ctime_sec st_ctime_nsec"},
    {"sun/nio/fs/UnixFileStoreAttributes", "f_frsize f_blocks f_bfree f_bavail"},
    {"sun/nio/fs/UnixMountEntry", "name dir fstype opts"},
    {"sun/security/provider/SHA", "state"},
    {"sun/security/provider/SHA2", "state +ROUND_CONSTS"},
    {"sun/security/provider/SHA5", "state +ROUND_CONSTS"},
};

static const Requirement of_management[] = {
    {"java/lang/management/MemoryUsage", "used"},
    {"sun/management/MemoryPoolImpl",
     "gcSensor usageSensor usageSensorRegistered usageThreshold collectionThreshold"},
    {"sun/management/Sensor", "on"},
    {"sun/management/VMManagementImpl",
     "+currentThreadCpuTimeSupport +otherThreadCpuTimeSupport +threadAllocatedMemorySupport "
     "+objectMonitorUsageSupport +synchronizerUsageSupport +threadContentionMonitoringSupport "
     "+remoteDiagnosticCommandsSupport "
     "+compTimeMonitoringSupport"},
};

static const Requirement of_jdk_management[] = {
    {"com/sun/management/VMOption$Origin", "+DEFAULT +VM_CREATION +MANAGEMENT"},
};

static const Requirement of_authentication[] = {
    {"com/sun/security/auth/module/UnixSystem", "username uid gid groups"},
};

/* jlink may leave out any module but the first. */
static const struct {
    const char *name;
    const Requirement *classes;
    size_t count;
} modules[] = {
    {JDK_BASE_MODULE, of_base, COUNT_OF(of_base)},
    {"java.management", of_management, COUNT_OF(of_management)},
    {"jdk.management", of_jdk_management, COUNT_OF(of_jdk_management)},
    {"jdk.security.auth", of_authentication, COUNT_OF(of_authentication)},
};

static const Requirement birth_times = {"sun/nio/fs/UnixFileAttributes",
                                        "st_birthtime_sec st_birthtime_nsec"};
KEPT static bool has_birth_times;

static bool is_spelled(const char *text, const char *word, size_t length)
{
    return strncmp(text, word, length) == 0 && !text[length];
}

static bool declares(const ClassFile *file, const char *member, size_t length)
{
    const char *descriptor = memchr(member, '(', length);
    if (descriptor) {
        size_t name_length = (size_t)(descriptor - member);
        for (unsigned i = 0; i < file->method_count; i++) {
            MethodInfo method = classfile_method(file, i);
            if (is_spelled(method.name, member, name_length) &&
                is_spelled(method.descriptor, descriptor, length - name_length))
                return !(method.flags & ACC_STATIC);
        }
        return false;
    }
    bool is_static = *member == '+';
    for (unsigned i = 0; i < file->field_count; i++) {
        FieldInfo field = classfile_field(file, i);
        if (is_spelled(field.name, member + is_static, length - is_static))
            return is_static == ((field.flags & ACC_STATIC) != 0);
    }
    return false;
}

static bool refuse(AtollError *error, const char *class_name, const char *member, size_t length)
{
    return REFUSE(error, "unsupported JDK: %.200s (%s) lacks %s%s%.*s, which Atoll needs",
                  image_jdk_dir(), library_version(), class_name, length ? "." : "", (int)length,
                  member);
}

static bool check_members(const ClassFile *file, const char *members, AtollError *error)
{
    for (const char *member = members; *member; member += *member == ' ') {
        size_t length = strcspn(member, " ");
        bool is_static = *member == '+';
        if (!declares(file, member, length))
            return refuse(error, file->name, member + is_static, length - is_static);
        member += length;
    }
    return true;
}

/* Parses the class in private memory, not the method area, so that the first isolate to use the
 * class is still recorded as loading it. */
static bool check_class(Bytes bytes, const Requirement *needed, AtollError *error)
{
    ClassFileError fault = {.message = "out of memory"};
    Space *space = space_new_private();
    const ClassFile *file =
        space ? classfile_parse(space, bytes, (ParseOptions){.trusted = true}, &fault) : NULL;
    if (!file)
        snprintf(error->message, sizeof error->message, "cannot read the JDK's %s: %.300s",
                 needed->name, fault.message);
    bool is_met = file && check_members(file, needed->members, error);
    space_free(space);
    return is_met;
}

bool requirements_check(AtollError *error)
{
    for (size_t m = 0; m < COUNT_OF(modules); m++) {
        for (size_t i = 0; i < modules[m].count; i++) {
            const Requirement *needed = &modules[m].classes[i];
            Bytes bytes = image_find_class(modules[m].name, needed->name).bytes;
            if (!bytes.data && modules[m].classes == of_base)
                return refuse(error, needed->name, "", 0);
            if (bytes.data && !check_class(bytes, needed, error))
                return false;
        }
    }
    has_birth_times = check_class(image_find_class(JDK_BASE_MODULE, birth_times.name).bytes,
                                  &birth_times, &(AtollError){0});
    return true;
}

bool requirements_has_birth_times(void)
{
    return has_birth_times;
}
