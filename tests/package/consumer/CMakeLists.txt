cmake_minimum_required(VERSION 3.25)
project(consumer CXX)

if(WAY STREQUAL "add_subdirectory")
    add_subdirectory("${SOURCE}" keepsake)
elseif(WAY STREQUAL "fetch_content")
    include(FetchContent)
    FetchContent_Declare(keepsake GIT_REPOSITORY "${SOURCE}" GIT_TAG main)
    FetchContent_MakeAvailable(keepsake)
else()
    find_package(keepsake REQUIRED)
endif()

add_library(header_only OBJECT game.cpp)
target_link_libraries(header_only PUBLIC keepsake::keepsake)
add_library(compiled OBJECT game.cpp)
target_link_libraries(compiled PUBLIC keepsake::compiled)

foreach(mode header_only compiled mixed)
    add_executable(${mode}_game main.cpp)
    add_custom_target(play_${mode} COMMAND ${mode}_game)
endforeach()
target_link_libraries(header_only_game PRIVATE header_only)
target_link_libraries(compiled_game PRIVATE compiled)
target_link_libraries(mixed_game PRIVATE header_only compiled)

# An engine that links the library can install itself as a package.
file(WRITE "${CMAKE_BINARY_DIR}/engine.cpp" "#include <keepsake/json/calls.hpp>\nint start_engine() { return 0; }\n")
add_library(engine STATIC "${CMAKE_BINARY_DIR}/engine.cpp")
target_link_libraries(engine PRIVATE keepsake::compiled)
install(TARGETS engine EXPORT engine-targets)
install(EXPORT engine-targets DESTINATION lib/cmake/engine)

# Its standard containers are not the library's, so it must not link.
file(WRITE "${CMAKE_BINARY_DIR}/unlike.cpp" "#define _GLIBCXX_DEBUG\n#include <keepsake/json/calls.hpp>\nint main() {}\n")
add_executable(unlike_game "${CMAKE_BINARY_DIR}/unlike.cpp")
target_link_libraries(unlike_game PRIVATE keepsake::compiled)
