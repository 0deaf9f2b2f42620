#pragma once

#include <cstddef>
#include <type_traits>

// Boost.PFR answers a bit-field with a raw error. Only a structured binding can tell that one is there, and a binding
// needs its own code for each number of members.

namespace keepsake::detail {

template <class... Members> void take_references(Members&...);

template <std::size_t Count> struct bit_field_probe {
    template <class T> static std::false_type in(T&);
};

// Clang before 16 cannot name a binding in a requires-expression, and keeps the raw error.
#if !defined(__clang__) || __clang_major__ >= 16
// clang-format off
#define KEEPSAKE_UNITS_1(p) p##1
#define KEEPSAKE_UNITS_2(p) KEEPSAKE_UNITS_1(p), p##2
#define KEEPSAKE_UNITS_3(p) KEEPSAKE_UNITS_2(p), p##3
#define KEEPSAKE_UNITS_4(p) KEEPSAKE_UNITS_3(p), p##4
#define KEEPSAKE_UNITS_5(p) KEEPSAKE_UNITS_4(p), p##5
#define KEEPSAKE_UNITS_6(p) KEEPSAKE_UNITS_5(p), p##6
#define KEEPSAKE_UNITS_7(p) KEEPSAKE_UNITS_6(p), p##7
#define KEEPSAKE_UNITS_8(p) KEEPSAKE_UNITS_7(p), p##8
#define KEEPSAKE_UNITS_9(p) KEEPSAKE_UNITS_8(p), p##9
#define KEEPSAKE_UNITS_10(p) KEEPSAKE_UNITS_9(p), p##10
#define KEEPSAKE_TENS_0
#define KEEPSAKE_TENS_1 KEEPSAKE_TENS_0 KEEPSAKE_UNITS_10(a_),
#define KEEPSAKE_TENS_2 KEEPSAKE_TENS_1 KEEPSAKE_UNITS_10(b_),
#define KEEPSAKE_TENS_3 KEEPSAKE_TENS_2 KEEPSAKE_UNITS_10(c_),
#define KEEPSAKE_TENS_4 KEEPSAKE_TENS_3 KEEPSAKE_UNITS_10(d_),
#define KEEPSAKE_TENS_5 KEEPSAKE_TENS_4 KEEPSAKE_UNITS_10(e_),
#define KEEPSAKE_TENS_6 KEEPSAKE_TENS_5 KEEPSAKE_UNITS_10(f_),
#define KEEPSAKE_TENS_7 KEEPSAKE_TENS_6 KEEPSAKE_UNITS_10(g_),
#define KEEPSAKE_TENS_8 KEEPSAKE_TENS_7 KEEPSAKE_UNITS_10(h_),
#define KEEPSAKE_TENS_9 KEEPSAKE_TENS_8 KEEPSAKE_UNITS_10(i_),
#define KEEPSAKE_TENS_10 KEEPSAKE_TENS_9 KEEPSAKE_UNITS_10(j_),
#define KEEPSAKE_TENS_11 KEEPSAKE_TENS_10 KEEPSAKE_UNITS_10(k_),
#define KEEPSAKE_TENS_12 KEEPSAKE_TENS_11 KEEPSAKE_UNITS_10(l_),
#define KEEPSAKE_TENS_13 KEEPSAKE_TENS_12 KEEPSAKE_UNITS_10(m_),
#define KEEPSAKE_TENS_14 KEEPSAKE_TENS_13 KEEPSAKE_UNITS_10(n_),
#define KEEPSAKE_TENS_15 KEEPSAKE_TENS_14 KEEPSAKE_UNITS_10(o_),
#define KEEPSAKE_TENS_16 KEEPSAKE_TENS_15 KEEPSAKE_UNITS_10(p_),
#define KEEPSAKE_TENS_17 KEEPSAKE_TENS_16 KEEPSAKE_UNITS_10(q_),
#define KEEPSAKE_TENS_18 KEEPSAKE_TENS_17 KEEPSAKE_UNITS_10(r_),
#define KEEPSAKE_TENS_19 KEEPSAKE_TENS_18 KEEPSAKE_UNITS_10(s_),
#define KEEPSAKE_PROBE(tens, units)                                                                  \
    template <> struct bit_field_probe<(tens) * 10 + (units)> {                                      \
        template <class T> static auto in(T& object) {                                               \
            [[maybe_unused]] auto& [KEEPSAKE_TENS_##tens KEEPSAKE_UNITS_##units(z_)] = object;       \
            return std::bool_constant<!requires {                                                    \
                detail::take_references(KEEPSAKE_TENS_##tens KEEPSAKE_UNITS_##units(z_)); }>{};      \
        }                                                                                            \
    };
#define KEEPSAKE_PROBES(t)                                                                           \
    KEEPSAKE_PROBE(t, 1) KEEPSAKE_PROBE(t, 2) KEEPSAKE_PROBE(t, 3) KEEPSAKE_PROBE(t, 4) KEEPSAKE_PROBE(t, 5) \
    KEEPSAKE_PROBE(t, 6) KEEPSAKE_PROBE(t, 7) KEEPSAKE_PROBE(t, 8) KEEPSAKE_PROBE(t, 9) KEEPSAKE_PROBE(t, 10)
KEEPSAKE_PROBES(0) KEEPSAKE_PROBES(1) KEEPSAKE_PROBES(2) KEEPSAKE_PROBES(3) KEEPSAKE_PROBES(4)
KEEPSAKE_PROBES(5) KEEPSAKE_PROBES(6) KEEPSAKE_PROBES(7) KEEPSAKE_PROBES(8) KEEPSAKE_PROBES(9)
KEEPSAKE_PROBES(10) KEEPSAKE_PROBES(11) KEEPSAKE_PROBES(12) KEEPSAKE_PROBES(13) KEEPSAKE_PROBES(14)
KEEPSAKE_PROBES(15) KEEPSAKE_PROBES(16) KEEPSAKE_PROBES(17) KEEPSAKE_PROBES(18) KEEPSAKE_PROBES(19)
// clang-format on
#endif

                template <class T, std::size_t Count>
                inline constexpr bool has_bit_field = decltype(bit_field_probe<Count>::in(std::declval<T&>()))::value;

}  // namespace keepsake::detail
