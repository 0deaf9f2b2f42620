#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <keepsake/detail/binary/encoder.hpp>
#include <keepsake/detail/binary/plans.hpp>
#include <keepsake/detail/binary/text.hpp>
#include <keepsake/detail/json/writer/indent.hpp>

// What a scene keeps of components that no live object has. It needs no type, in either format.

namespace keepsake::detail {

/// The schema of one kind of data. Equal ones have equal headers.
class data_schema : public std::enable_shared_from_this<data_schema> {
public:
    /// `header` is one that the library has made. The ids in the data are checked with the scene that holds it.
    explicit data_schema(std::string_view header) : types_(header) {
        static_cast<void>(types_.open());
        types_.move_to({}, 0);
        types_.most_id = ~std::uint64_t{};
    }

    [[nodiscard]] const bin::body& types() const { return types_; }
    [[nodiscard]] std::string_view header() const { return types_.header(); }

    /// For all reads of such data, which are made by one thread.
    [[nodiscard]] bin::plans& plans(const bin::fast_readers* fast) const {
        return plans_ ? *plans_ : plans_.emplace(types_, fast);
    }

    /// Its ids must be within its own size, so that they are within that of any scene that holds it.
    [[nodiscard]] bin::body with(std::string_view data) const {
        bin::body in = types_;
        in.most_id = data.size();
        return in.move_to(data, 0), in;
    }

private:
    bin::body types_;
    mutable std::optional<bin::plans> plans_;
};

/// What a read must allow for kept data to fit its type. The data is never rewritten to fit, so this is saved with it.
/// `unchecked` data was read leniently while its type was not known.
enum class allowance : std::uint8_t { none, unchecked, lenient, salvage };
inline constexpr std::array<std::string_view, 4> allowance_names{"", "unchecked", "lenient", "salvage"};

inline allowance allowance_named(std::string_view name) {
    const auto index = static_cast<std::size_t>(std::ranges::find(allowance_names, name) - allowance_names.begin());
    return index != allowance_names.size() ? static_cast<allowance>(index) : allowance::none;
}

/// Data that no live object has taken. It has the form that it came in, and gets the other when that is first asked
/// for.
class kept_component {
public:
    /// `data` is one valid value: of `schema`, or JSON if that is null. Every token is kept as it is spelled.
    kept_component(std::string name, std::string_view owner, std::string_view data, const data_schema* schema = nullptr)
        : key(std::move(name)), module(owner) {
        if (schema == nullptr) {
            nesting_ = compact_into(json_, data);
        } else {
            bytes_ = data;
            schema_ = schema->shared_from_this();
        }
    }

    std::string key;
    std::string module;
    allowance needs = allowance::none;

    /// Null unless it has `bytes`.
    [[nodiscard]] const data_schema* schema() const { return schema_.get(); }
    [[nodiscard]] std::string_view bytes() const { return bytes_; }

    /// Compact. These two are empty until `make_json` has succeeded.
    [[nodiscard]] std::string_view json() const { return json_; }
    [[nodiscard]] std::size_t nesting() const { return nesting_; }

    result<void> make_json(const limits& bounds) {
        if (!json_.empty()) return {};
        std::string text;
        result<void> made = bin::transcoder(schema_->with(bytes_), text, {.limits = bounds}).run();
        if (made) nesting_ = compact_into(json_, text);
        return made;
    }

    /// Gives it bytes of the schema that its component has today, if they say exactly what its JSON does.
    void try_bytes(const data_schema& today, const limits& bounds) {
        if (schema_ || nesting_ > bounds.max_depth || std::exchange(was_tried_, true)) return;
        std::string data;
        std::string again;
        if (!bin::encoder(today.types(), json_, data).run()) return;
        if (!bin::transcoder(today.with(data), again, {.limits = bounds}).run() || again != json_) return;
        bytes_ = std::move(data);
        schema_ = today.shared_from_this();
    }

    /// Whether binary data can hold its JSON, which may have a bare NaN.
    bool is_strict() {
        is_strict_ = is_strict_ || check_syntax(json_, nesting_, false);
        return is_strict_;
    }

private:
    std::string json_;
    std::size_t nesting_ = 0;
    std::string bytes_;
    std::shared_ptr<const data_schema> schema_;
    bool was_tried_ = false;
    bool is_strict_ = false;
};

struct kept_object {
    std::string prefab;
    std::vector<kept_component> components;
    /// Keeps the object's entries in `scene_registry::unloaded` in force.
    std::shared_ptr<const std::string> shares{};

    [[nodiscard]] bool has(std::string_view key) const {
        return std::ranges::count(components, key, &kept_component::key) != 0;
    }
};

}  // namespace keepsake::detail
