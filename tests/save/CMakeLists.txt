keepsake_add_test_program(save_macros macros.cpp NO_PCH)
keepsake_add_run(save.macros save_macros)
