#pragma once

#include <optional>

#include <keepsake/json/calls.hpp>

namespace keepsake::detail {

/// Refers to a lambda, which must outlive it. It is far less to compile than a `std::function`.
template <class Signature> class callback;
template <class Return, class... Arguments> class callback<Return(Arguments...)> {
public:
    template <class Lambda>
    callback(const Lambda& lambda)
        : lambda_(&lambda), call_([](const void* erased, Arguments... arguments) -> Return {
              return (*static_cast<const Lambda*>(erased))(arguments...);
          }) {}

    Return operator()(Arguments... arguments) const { return call_(lambda_, arguments...); }

private:
    const void* lambda_;
    Return (*call_)(const void*, Arguments...);
};

/// All that plain code knows of an object: how to read into it.
using body_reader = callback<result<void>(const input&, const read_options&)>;

/// A save's body is JSON as far as a lenient read goes, but nearly always strict, which reads faster.
inline result<void> read_body(body_reader read, const input& from, const read_options& options) {
    result<void> strict = read(from, options);
    if (options.lenient || strict || strict.error().code != errc::syntax) return strict;
    read_options lenient = options;
    lenient.lenient = true;
    return read(from, lenient);
}

/// Makes a new object in `place`, which a failure leaves empty.
template <class T, class Codec = json_codec<T>> auto reader_of(std::optional<T>& place) {
    return [&place](const input& from, const read_options& options) {
        result<void> outcome = Codec::read(place, from, options);
        if (!outcome) place.reset();
        return outcome;
    };
}

/// Gives every field of `target` what a new object would have. Members that are not saved stay.
template <class T, class Codec = json_codec<T>> auto live_reader_of(T& target) {
    return [&target](const input& from, const read_options& options) {
        return Codec::read_into(target, from, options, absent_fields::get_initialisers);
    };
}

template <class T> result<T> read_body(const input& from, const read_options& options) {
    return {std::in_place, [&](std::optional<T>& place) { return read_body(reader_of(place), from, options); }};
}

}  // namespace keepsake::detail
