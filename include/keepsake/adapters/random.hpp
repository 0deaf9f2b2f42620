#pragma once

/// The standard random engines, each as the list of numbers that the standard defines as its state. The sequence
/// continues after a load, also under another standard library, though libstdc++'s `==` may tell the two engines apart.
/// A state that the engine cannot have is an error. Distributions are not saved, as each library has its own
/// algorithms for them.

#include <array>
#include <cstddef>
#include <cstdint>
#include <iosfwd>
#include <istream>
#include <ostream>
#include <random>
#include <span>

#include <keepsake/core/result.hpp>
#include <keepsake/detail/core/compiler.hpp>
#include <keepsake/reflect/describe.hpp>

namespace keepsake {
namespace detail {

// A random engine with its type erased. Its state is the numbers that the standard defines for it.

struct word_range {
    std::uint64_t least;
    std::uint64_t most;
};

/// The engine inside all adaptors. Its numbers come first.
struct generator_facts {
    std::size_t size{};
    /// How many of them are past values in a buffer.
    std::size_t lag{};
    /// The rest is of a Mersenne twister.
    std::size_t shift{};
    std::uint64_t most{};
    std::uint64_t xor_mask{};
    std::uint64_t lower_bits{};

    [[nodiscard]] constexpr bool is_twister() const { return shift != 0; }
};

struct engine_facts {
    generator_facts generator;
    word_range (*range_at)(std::size_t index);
    void (*print)(std::ostream& to, const void* engine);
    void (*scan)(std::istream& from, void* engine);
};

result<void> get_engine_state(const engine_facts& type, const void* engine, std::span<std::uint64_t> state);
result<void> set_engine_state(const engine_facts& type, void* engine, std::span<const std::uint64_t> state);

template <class Engine> inline constexpr word_range outputs_of{(Engine::min)(), (Engine::max)()};

/// How many numbers an engine's state has, and what each may be.
template <class Engine> struct engine_traits {};

template <class U, U A, U C, U M> struct engine_traits<std::linear_congruential_engine<U, A, C, M>> {
    static constexpr generator_facts generator{.size = 1};
    static constexpr std::size_t size = 1;
    static word_range range_at(std::size_t /*index*/) {
        return outputs_of<std::linear_congruential_engine<U, A, C, M>>;
    }
};

template <class U, std::size_t W, std::size_t N, std::size_t M, std::size_t R, U A, std::size_t Shift1, U D,
          std::size_t Shift2, U B, std::size_t Shift3, U C, std::size_t Shift4, U F>
struct engine_traits<std::mersenne_twister_engine<U, W, N, M, R, A, Shift1, D, Shift2, B, Shift3, C, Shift4, F>> {
    static_assert((A >> (W - 1)) == 1 && M > 1 && M < N && R < W,
                  "keepsake: the steps of this Mersenne twister cannot be undone; convert it with .via(...)");
    static constexpr generator_facts generator{.size = N,
                                               .lag = N,
                                               .shift = M,
                                               .most = ~std::uint64_t{} >> (64 - W),
                                               .xor_mask = A,
                                               .lower_bits = (std::uint64_t{1} << R) - 1};
    static constexpr std::size_t size = N;
    static word_range range_at(std::size_t /*index*/) { return {0, generator.most}; }
};

/// The last number is the carry.
template <class U, std::size_t W, std::size_t S, std::size_t R>
struct engine_traits<std::subtract_with_carry_engine<U, W, S, R>> {
    static constexpr generator_facts generator{.size = R + 1, .lag = R};
    static constexpr std::size_t size = R + 1;
    static word_range range_at(std::size_t index) { return {0, index < R ? ~std::uint64_t{} >> (64 - W) : 1}; }
};

/// An adaptor that adds `Count` numbers to the state of `Base`.
template <class Base, std::size_t Count, std::uint64_t Least, std::uint64_t Most> struct engine_adaptor_traits {
    using base = engine_traits<Base>;
    static constexpr generator_facts generator = base::generator;
    static constexpr std::size_t size = base::size + Count;
    static word_range range_at(std::size_t index) {
        return index < base::size ? base::range_at(index) : word_range{Least, Most};
    }
};

template <class Engine>
concept standard_engine = requires { engine_traits<Engine>::size; };

template <standard_engine Base, std::size_t P, std::size_t R>
struct engine_traits<std::discard_block_engine<Base, P, R>> : engine_adaptor_traits<Base, 1, 0, R> {};

template <standard_engine Base, std::size_t K>
struct engine_traits<std::shuffle_order_engine<Base, K>>
    : engine_adaptor_traits<Base, K + 1, outputs_of<Base>.least, outputs_of<Base>.most> {};

template <standard_engine Base, std::size_t W, class U>
struct engine_traits<std::independent_bits_engine<Base, W, U>> : engine_traits<Base> {};

template <class Engine> struct engine_adapter {
    using traits = engine_traits<Engine>;
    using state = std::array<std::uint64_t, traits::size>;

    static constexpr engine_facts facts{
        traits::generator, &traits::range_at,
        [](std::ostream& to, const void* engine) { to << *static_cast<const Engine*>(engine); },
        [](std::istream& from, void* engine) { from >> *static_cast<Engine*>(engine); }};

    static result<state> save(const Engine& engine) {
        state numbers{};
        if (const result<void> got = get_engine_state(facts, &engine, numbers); !got) return got.error();
        return numbers;
    }

    static result<Engine> load(const state& numbers) {
        Engine engine;  // NOLINT(cert-msc32-c,cert-msc51-cpp): its whole state is set next.
        if (const result<void> set = set_engine_state(facts, &engine, numbers); !set) return set.error();
        return engine;
    }
};

}  // namespace detail

template <detail::standard_engine Engine> struct describe<Engine> : detail::built_in {
    static constexpr detail::engine_adapter<Engine> value{};
};

}  // namespace keepsake

#if defined(KEEPSAKE_BODIES)
#include <keepsake/detail/adapters/random-inl.hpp>
#endif
