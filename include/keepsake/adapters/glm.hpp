#pragma once

/// glm's vectors, quaternions and matrices, in the shapes of Unity's. Opt-in, as it needs glm.

#include <array>
#include <cstddef>

// clang-format off
#include <keepsake/detail/core/hide_macros.hpp>
#include <glm/glm.hpp>
#include <glm/gtc/quaternion.hpp>
#include <keepsake/detail/core/restore_macros.hpp>
// clang-format on

#include <keepsake/reflect/describe.hpp>
#include <keepsake/reflect/describe_record.hpp>

namespace keepsake {
namespace detail {

// One struct serves every size, with the members past that size skipped.
template <auto Member> constexpr auto field_if(bool used) { return used ? field<Member> : field<Member>.skip(); }

template <class T, glm::length_t Length> struct stored_vector {
    T x{}, y{}, z{}, w{};
};

template <class T> struct stored_quaternion {
    T x{}, y{}, z{}, w{1};
};

/// Row, then column.
template <class T, glm::length_t Columns, glm::length_t Rows> struct stored_matrix {
    T e00{1}, e01{}, e02{}, e03{};
    T e10{}, e11{1}, e12{}, e13{};
    T e20{}, e21{}, e22{1}, e23{};
    T e30{}, e31{}, e32{}, e33{1};

    T& at(glm::length_t column, glm::length_t row) {
        const std::array cells{&e00, &e01, &e02, &e03, &e10, &e11, &e12, &e13,
                               &e20, &e21, &e22, &e23, &e30, &e31, &e32, &e33};
        return *cells[static_cast<std::size_t>(row) * 4 + static_cast<std::size_t>(column)];
    }
};

template <glm::length_t Length, class T, glm::qualifier Q> struct glm_vector_adapter {
    static constexpr bool member_for_member = true;
    static stored_vector<T, Length> save(const glm::vec<Length, T, Q>& v) {
        const auto part = [&v](glm::length_t i) { return i < Length ? v[i] : T{}; };
        return {part(0), part(1), part(2), part(3)};
    }
    static glm::vec<Length, T, Q> load(const stored_vector<T, Length>& v) {
        return glm::vec<Length, T, Q>(glm::vec<4, T, Q>(v.x, v.y, v.z, v.w));
    }
};

template <class T, glm::qualifier Q> struct glm_quaternion_adapter {
    static stored_quaternion<T> save(const glm::qua<T, Q>& q) { return {q.x, q.y, q.z, q.w}; }
    static glm::qua<T, Q> load(const stored_quaternion<T>& from) {
        // By name, as the order of the constructor's arguments depends on glm's configuration.
        glm::qua<T, Q> q{};
        q.x = from.x;
        q.y = from.y;
        q.z = from.z;
        q.w = from.w;
        return q;
    }
};

template <glm::length_t Columns, glm::length_t Rows, class T, glm::qualifier Q> struct glm_matrix_adapter {
    static stored_matrix<T, Columns, Rows> save(const glm::mat<Columns, Rows, T, Q>& m) {
        stored_matrix<T, Columns, Rows> out;
        for (glm::length_t i = 0; i < Columns * Rows; ++i) out.at(i / Rows, i % Rows) = m[i / Rows][i % Rows];
        return out;
    }
    static glm::mat<Columns, Rows, T, Q> load(stored_matrix<T, Columns, Rows> from) {
        glm::mat<Columns, Rows, T, Q> m{};
        for (glm::length_t i = 0; i < Columns * Rows; ++i) m[i / Rows][i % Rows] = from.at(i / Rows, i % Rows);
        return m;
    }
};

}  // namespace detail

template <class T, glm::length_t Length> struct describe<detail::stored_vector<T, Length>> {
    using v = detail::stored_vector<T, Length>;
    static constexpr auto value = record(detail::field_if<&v::y>(Length > 1), detail::field_if<&v::z>(Length > 2),
                                         detail::field_if<&v::w>(Length > 3));
};

template <class T, glm::length_t C, glm::length_t R> struct describe<detail::stored_matrix<T, C, R>> {
    using m = detail::stored_matrix<T, C, R>;
    static constexpr auto value =
        record(detail::field_if<&m::e02>(C > 2), detail::field_if<&m::e03>(C > 3), detail::field_if<&m::e12>(C > 2),
               detail::field_if<&m::e13>(C > 3), detail::field_if<&m::e20>(R > 2), detail::field_if<&m::e21>(R > 2),
               detail::field_if<&m::e22>(R > 2 && C > 2), detail::field_if<&m::e23>(R > 2 && C > 3),
               detail::field_if<&m::e30>(R > 3), detail::field_if<&m::e31>(R > 3),
               detail::field_if<&m::e32>(R > 3 && C > 2), detail::field_if<&m::e33>(R > 3 && C > 3));
};

/// `{"x":1,"y":2,"z":3}`, with as many keys as it has components.
template <glm::length_t Length, class T, glm::qualifier Q> struct describe<glm::vec<Length, T, Q>> : detail::built_in {
    static constexpr detail::glm_vector_adapter<Length, T, Q> value{};
};

/// `{"x":0,"y":0,"z":0,"w":1}`, however glm orders them in memory.
template <class T, glm::qualifier Q> struct describe<glm::qua<T, Q>> : detail::built_in {
    static constexpr detail::glm_quaternion_adapter<T, Q> value{};
};

/// `{"e00":1,"e01":0,...}`: row, then column, as Unity's Matrix4x4. An absent cell is the identity's.
template <glm::length_t Columns, glm::length_t Rows, class T, glm::qualifier Q>
struct describe<glm::mat<Columns, Rows, T, Q>> : detail::built_in {
    static constexpr detail::glm_matrix_adapter<Columns, Rows, T, Q> value{};
};

}  // namespace keepsake
