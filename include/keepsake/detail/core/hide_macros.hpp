// Goes ahead of a dependency's headers, with restore_macros.hpp after them: they do not all survive the macros that
// <windows.h> and Qt leave behind. It may be included any number of times.
#pragma push_macro("min")
#pragma push_macro("max")
#pragma push_macro("slots")
#pragma push_macro("signals")
#pragma push_macro("emit")
#undef min
#undef max
#undef slots
#undef signals
#undef emit
