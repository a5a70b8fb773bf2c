/* groups.h: the lists of native methods that reach the operating system. */
#ifndef VM_JDK_IO_GROUPS_H
#define VM_JDK_IO_GROUPS_H

#define IO_NATIVE_GROUPS(X)   \
    X(console_natives)        \
    X(file_channel_natives)   \
    X(file_system_natives)    \
    X(image_buffer_natives)   \
    X(mapping_natives)        \
    X(mount_natives)          \
    X(selector_natives)       \
    X(signal_natives)         \
    X(stream_natives)         \
    X(unix_attribute_natives) \
    X(unix_file_natives)      \
    X(user_natives)           \
    X(watch_natives)          \
    X(zip_natives)

#endif
