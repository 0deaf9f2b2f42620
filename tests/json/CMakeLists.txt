# It is about how files are built, to which a sanitizer adds only time.
if(CMAKE_CXX_FLAGS MATCHES "-fsanitize" OR NOT KEEPSAKE_SLOW_TESTS)
    return()
endif()

# One program from files that are built with different flags, all using one struct.
keepsake_add_suite(builds builds/builds.cpp builds/debug.cpp builds/release.cpp HEADER_ONLY NO_PCH)
set_target_properties(builds_tests PROPERTIES UNITY_BUILD OFF)
if(NOT MSVC)
    set(release -O2 -ffast-math -fno-exceptions -fno-rtti)
    if(EMSCRIPTEN)
        # It refuses this flag beside -fwasm-exceptions.
        list(REMOVE_ITEM release -fno-exceptions)
    endif()
    if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64" AND NOT CMAKE_CROSSCOMPILING)
        include(CheckCXXSourceRuns)
        check_cxx_source_runs([[int main() { return !__builtin_cpu_supports("avx2"); }]] KEEPSAKE_HOST_HAS_AVX2)
        if(KEEPSAKE_HOST_HAS_AVX2)
            list(APPEND release -march=haswell)
        endif()
    endif()
    set_source_files_properties(builds/release.cpp PROPERTIES COMPILE_OPTIONS "${release}")
    set_source_files_properties(builds/debug.cpp PROPERTIES COMPILE_OPTIONS -O0)
endif()
