if(NOT KEEPSAKE_BUILD_EXAMPLES)
    return()
endif()

keepsake_add_test_program(formats formats.cpp)
keepsake_add_run(guard.examples formats ARGS check)

# The first Python on the path is not always the one that has the validator (Debian: python3-jsonschema).
function(keepsake_has_jsonschema found python)
    execute_process(COMMAND "${python}" -c "from jsonschema import Draft202012Validator" RESULT_VARIABLE status
                    OUTPUT_QUIET ERROR_QUIET)
    if(NOT status EQUAL 0)
        set(${found} FALSE PARENT_SCOPE)
    endif()
endfunction()
find_program(KEEPSAKE_JSONSCHEMA_PYTHON NAMES python3 python PATHS /usr/bin VALIDATOR keepsake_has_jsonschema)

add_test(NAME schema.validator COMMAND "${KEEPSAKE_JSONSCHEMA_PYTHON}" -B "${CMAKE_CURRENT_SOURCE_DIR}/validate.py"
         $<TARGET_FILE:formats> $<TARGET_FILE:visual_novel> $<TARGET_FILE:rpg_units> $<TARGET_FILE:pc_room>
         $<TARGET_FILE:scene_state> $<TARGET_FILE:entt_world>)
if(NOT KEEPSAKE_JSONSCHEMA_PYTHON OR CMAKE_CROSSCOMPILING)
    set_tests_properties(schema.validator PROPERTIES DISABLED ON)
endif()
