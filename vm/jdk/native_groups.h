/* native_groups.h: each file's list of classes with native methods; see native.h. */
#ifndef VM_JDK_NATIVE_GROUPS_H
#define VM_JDK_NATIVE_GROUPS_H

#define NATIVE_GROUPS(X)        \
    X(object_natives)           \
    X(system_natives)           \
    X(property_natives)         \
    X(thread_natives)           \
    X(reference_natives)        \
    X(loader_natives)           \
    X(module_natives)           \
    X(member_name_natives)      \
    X(class_natives)            \
    X(nesting_natives)          \
    X(member_natives)           \
    X(invocation_natives)       \
    X(array_natives)            \
    X(constant_pool_natives)    \
    X(unsafe_natives)           \
    X(unsafe_memory_natives)    \
    X(backtrace_natives)        \
    X(caller_natives)           \
    X(stack_walker_natives)     \
    X(number_natives)           \
    X(facility_natives)         \
    X(library_natives)          \
    X(snapshot_natives)         \
    X(runtime_bean_natives)     \
    X(flag_natives)             \
    X(heap_dump_natives)        \
    X(command_bean_natives)     \
    X(memory_bean_natives)      \
    X(notification_natives)     \
    X(thread_bean_natives)      \
    X(system_bean_natives)      \
    X(management_agent_natives) \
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
