/* groups.h: the lists of native methods that reach the operating system. */
#ifndef VM_JDK_IO_GROUPS_H
#define VM_JDK_IO_GROUPS_H

#define IO_NATIVE_GROUPS(X)     \
    X(address_natives)          \
    X(child_natives)            \
    X(console_natives)          \
    X(datagram_channel_natives) \
    X(environment_natives)      \
    X(file_channel_natives)     \
    X(file_system_natives)      \
    X(image_buffer_natives)     \
    X(interface_natives)        \
    X(legacy_datagram_natives)  \
    X(legacy_stream_natives)    \
    X(lookup_natives)           \
    X(mapping_natives)          \
    X(mount_natives)            \
    X(net_setting_natives)      \
    X(preference_natives)       \
    X(process_handle_natives)   \
    X(reach_natives)            \
    X(selector_natives)         \
    X(signal_natives)           \
    X(socket_channel_natives)   \
    X(stream_natives)           \
    X(time_zone_natives)        \
    X(unix_attribute_natives)   \
    X(unix_file_natives)        \
    X(unix_socket_natives)      \
    X(user_natives)             \
    X(watch_natives)            \
    X(zip_natives)

#endif
