#pragma once

#include <optional>
#include <string>
#include <string_view>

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

/// All that plain code knows of an object: how to read text into it, or to write it as text.
using text_reader = callback<result<void>(std::string_view, const read_options&)>;
using text_writer = callback<result<void>(std::string&, const write_options&)>;

/// Makes a new object in `place`, which a failure leaves empty.
template <class T, class Codec = json_codec<T>> auto reader_of(std::optional<T>& place) {
    return [&place](std::string_view text, const read_options& options) {
        result<void> outcome = Codec::read(place, text, options);
        if (!outcome) place.reset();
        return outcome;
    };
}

/// Gives every field of `target` what a new object would have. Members that are not saved stay.
template <class T, class Codec = json_codec<T>> auto live_reader_of(T& target) {
    return [&target](std::string_view text, const read_options& options) {
        return Codec::read_into(target, text, options, absent_fields::get_initialisers);
    };
}

}  // namespace keepsake::detail
