# These are about how files are built, so the presets that run only the suites leave them out.
if(NOT KEEPSAKE_TEST_BUILDS)
    return()
endif()

keepsake_add_test_program(no_os game.cpp NO_SIMDJSON)
# clang-tidy has the library's bodies in another unit.
target_compile_definitions(no_os PRIVATE KEEPSAKE_NO_OS $<$<BOOL:${KEEPSAKE_LINT}>:KEEPSAKE_COMPILED>)
keepsake_add_run(no_os.game no_os)

if(MSVC)
    return()
endif()

# The preprocessor runs with none of the system's folders. In their place are empty files for the only headers that
# may be reached, so any other is an error. A dependency's real headers come first, unless they are in those folders.
set(allowed
    algorithm array atomic bit bitset cassert cctype cerrno cfloat charconv chrono cinttypes climits cmath compare complex concepts
    condition_variable cstddef cstdint cstdio cstdlib cstring deque exception forward_list functional initializer_list
    iosfwd istream iterator limits list locale map memory memory_resource mutex new numeric optional ostream random ranges
    ratio set span sstream stdexcept string string_view system_error thread tuple type_traits typeinfo unordered_map
    unordered_set utility valarray variant vector version
    limits.h stddef.h stdint.h stdlib.h string.h arm_neon.h emmintrin.h immintrin.h
    boost/pfr/core.hpp fast_float/fast_float.h magic_enum/magic_enum.hpp xxhash.h)
set(bare "${CMAKE_CURRENT_BINARY_DIR}/bare")
file(REMOVE_RECURSE "${bare}")
foreach(header IN LISTS allowed)
    file(WRITE "${bare}/${header}" "")
endforeach()

file(WRITE "${bare}/cfloat" "#define FLT_EVAL_METHOD 0\n")

set(flags "${CMAKE_CURRENT_BINARY_DIR}/flags-$<CONFIG>.rsp")
keepsake_write_flags("${flags}" keepsake_program)
set(preprocess "${CMAKE_CXX_COMPILER}" "@${flags}" -nostdinc -idirafter "${bare}" -w -M)
set(library "${PROJECT_SOURCE_DIR}/src/keepsake.cpp")
set(game "${CMAKE_CURRENT_SOURCE_DIR}/game.cpp")
add_test(NAME no_os.header_only COMMAND ${preprocess} -DKEEPSAKE_NO_OS "${game}")
add_test(NAME no_os.compiled COMMAND ${preprocess} -DKEEPSAKE_NO_OS -DKEEPSAKE_COMPILED "${game}" "${library}")

# Without the macro, the same check finds a system's header.
add_test(NAME no_os.control COMMAND ${preprocess} "${game}")
set_tests_properties(no_os.control PROPERTIES PASS_REGULAR_EXPRESSION "error: '?(filesystem|strings[.]h|simdjson[.]h)")
