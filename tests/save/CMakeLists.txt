keepsake_add_test_program(save_macros macros.cpp HEADER_ONLY NO_PCH)
keepsake_add_run(save.macros save_macros)
