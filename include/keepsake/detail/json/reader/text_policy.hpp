#pragma once

#include <cstddef>
#include <string>
#include <string_view>

#include <keepsake/detail/json/text/strings.hpp>
#include <keepsake/detail/json/text/syntax.hpp>
#include <keepsake/detail/table/load_policy.hpp>

namespace keepsake::detail {

/// The policy of a load whose places are offsets in JSON text.
class text_policy : public load_policy {
public:
    text_policy(std::string_view json, const read_options& settings)
        : load_policy(settings), text_(json.data()), size_(json.size()) {}

    [[nodiscard]] KEEPSAKE_INLINE const char* begin() const { return text_; }
    [[nodiscard]] KEEPSAKE_INLINE const char* end() const { return text_ + size_; }
    [[nodiscard]] std::size_t size() const { return size_; }
    [[nodiscard]] place place_of(const char* p) const { return static_cast<place>(p - text_); }

    [[nodiscard]] KEEPSAKE_COLD std::string found_at(place where) const override {
        switch (where < size_ ? text_[where] : '\0') {
            case '\0': return "nothing";
            case '[': return "a list";
            case '{': return "an object";
            case '"': {
                const char* const first = text_ + where + 1;
                const char* const last = skip_string(first - 1, end()) - 1;
                return concat({"the string ", in_quotes({first, static_cast<std::size_t>(last - first)})});
            }
            default: return excerpt(bare_text(where));
        }
    }

protected:
    ~text_policy() = default;

    [[nodiscard]] std::string_view bare_text(place where) const { return bare_token({text_ + where, size_ - where}); }

    const char* text_;
    std::size_t size_;
};

}  // namespace keepsake::detail
