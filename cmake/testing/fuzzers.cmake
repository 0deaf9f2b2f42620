# Each tests/fuzz/<name>_fuzz.cpp is a libFuzzer program, and the test fuzz.<name> runs it. It starts from
# tests/fuzz/seeds/<name>/, or else from the JSON seeds, and from the save fixtures. Where the fuzzers are not built,
# the test only replays those files.
set(KEEPSAKE_FUZZ_SECONDS 300 CACHE STRING "How long each fuzzer runs")
set(folder "${PROJECT_SOURCE_DIR}/tests/fuzz")
file(GLOB sources CONFIGURE_DEPENDS "${folder}/*_fuzz.cpp")
file(GLOB fixtures "${PROJECT_SOURCE_DIR}/tests/fixtures/format*")
if(NOT KEEPSAKE_BUILD_FUZZERS)
    add_library(keepsake_replay OBJECT "${folder}/replay.cpp")
    target_compile_features(keepsake_replay PRIVATE cxx_std_20)
endif()

foreach(source IN LISTS sources)
    string(REGEX REPLACE ".*/(.*)_fuzz[.]cpp$" "\\1" name "${source}")
    set(seeds "${folder}/seeds/${name}")
    if(NOT EXISTS "${seeds}")
        set(seeds "${folder}/seeds/json")
    endif()
    list(APPEND seeds ${fixtures})
    # New inputs go to the first folder, and findings beside it.
    set(work "${PROJECT_BINARY_DIR}/findings/${name}")
    file(MAKE_DIRECTORY "${work}/corpus")

    if(KEEPSAKE_BUILD_FUZZERS)
        keepsake_add_program(${name}_fuzz "${source}" HEADER_ONLY NO_PCH)
        target_compile_options(${name}_fuzz PRIVATE -fsanitize=fuzzer)
        target_link_options(${name}_fuzz PRIVATE -fsanitize=fuzzer)
        set(arguments -max_total_time=${KEEPSAKE_FUZZ_SECONDS} -timeout=10 -malloc_limit_mb=128 -rss_limit_mb=1024
                      -print_final_stats=1 "-dict=${folder}/tokens.dict" corpus)
    else()
        keepsake_add_program(${name}_fuzz "${source}")
        target_link_libraries(${name}_fuzz PRIVATE keepsake_replay)
        set(arguments "")
    endif()
    target_include_directories(${name}_fuzz PRIVATE "${PROJECT_SOURCE_DIR}/tests" "${PROJECT_SOURCE_DIR}/benchmarks")
    add_test(NAME fuzz.${name} WORKING_DIRECTORY "${work}" COMMAND ${name}_fuzz ${arguments} ${seeds})
    set_tests_properties(fuzz.${name} PROPERTIES TIMEOUT 0)
endforeach()
