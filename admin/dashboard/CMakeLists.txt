add_library(atoll_dashboard STATIC files.c)
target_include_directories(atoll_dashboard PUBLIC ${CMAKE_SOURCE_DIR})
