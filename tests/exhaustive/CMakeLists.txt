# Minutes of work, so it is built only by name and is not a test. Use an optimized build.
add_executable(all_floats EXCLUDE_FROM_ALL all_floats.cpp)
target_link_libraries(all_floats PRIVATE keepsake::keepsake)
