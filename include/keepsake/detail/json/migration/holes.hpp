#pragma once

// Text that is made of a binary save has holes: an empty list or object with a mark in white space stands for a long
// one that is still in the bytes. A migration moves a hole as it does any text, and pays only for those that it opens.

#include <memory>
#include <string>
#include <string_view>

#include <keepsake/detail/json/value/unread.hpp>
#include <keepsake/json/calls.hpp>

namespace keepsake {

class value;

namespace detail {

/// How a mark starts. Text with holes has no other carriage return.
inline constexpr std::string_view hole_sign = "\r\t\r";

constexpr bool starts_with_hole(std::string_view text) {
    return !text.empty() && text.substr(1).starts_with(hole_sign);
}

/// The bytes behind the holes of one text. Values share it, and may outlive the load.
class hole_contents {
public:
    virtual ~hole_contents() = default;
    /// One level of what `hole` stands for.
    [[nodiscard]] virtual value open(std::string_view hole) const = 0;
    virtual result<void> fill_in(std::string& json) const = 0;

    mutable opening_faults faults;
};

using step_function = result<void> (*)(std::string& json, const read_options& options, json_style style);

/// The bytes behind the holes of one load.
class text_holes {
public:
    virtual std::shared_ptr<const hole_contents> share(std::string_view json) = 0;
    /// Does what `step`, which goes through structs, does to text with no holes.
    virtual result<void> convert(step_function step, std::string& json, const read_options& options,
                                 json_style style) = 0;

protected:
    ~text_holes() = default;
};

/// In the context of a load whose text may have holes.
struct holes_of_load {
    text_holes* holes;
};

/// Null unless `json` has holes.
inline text_holes* holes_in(std::string_view json, const read_options& options) {
    const auto* const load = options.context.find<holes_of_load>();
    return load != nullptr && json.find(hole_sign) != std::string_view::npos ? load->holes : nullptr;
}

}  // namespace detail
}  // namespace keepsake
