# The files that spare a process the boot.
add_executable(cache_host host.c)
target_link_libraries(cache_host PRIVATE atoll_vm)
