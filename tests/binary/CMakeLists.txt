# The manual is enough to read the format: a decoder that follows it reads the fixtures.
find_program(KEEPSAKE_PYTHON NAMES python3 python NO_CMAKE_FIND_ROOT_PATH)
if(KEEPSAKE_PYTHON)
    add_test(NAME binary.decoder COMMAND "${KEEPSAKE_PYTHON}" -B "${CMAKE_CURRENT_SOURCE_DIR}/decode.py"
                                         "${PROJECT_SOURCE_DIR}/tests/fixtures/binary1"
                                         "${PROJECT_SOURCE_DIR}/tests/fixtures/binary2")
endif()
