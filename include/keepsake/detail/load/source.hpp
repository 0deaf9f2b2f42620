#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include <keepsake/detail/core/findings.hpp>

// What a load reads from: JSON text, binary data or a tree of values. Each shows the values that its JSON would have,
// so one reader serves them all. A source keeps no position. The reader holds places, and goes back by copying one.

namespace keepsake {

class value;

namespace detail {

class reader;
namespace bin {
class data_source;
}
struct next_version;
struct opened_source;
struct read_operations;
template <class Operations> struct type_table;
using read_table = type_table<read_operations>;

/// What stands at a place. It is a `fault` if the input is damaged there.
enum class token : std::uint8_t { fault, null, boolean, number, string, list, object };

enum class advance : std::uint8_t { fault, item, end };

/// How a fast path ended. One that `failed` may have filled a part of its object; one that `declined` has not.
enum class direct : std::uint8_t { done, declined, failed };

/// A list or an object that is being gone through.
struct items {
    explicit items(const place& container) : whole(container) {}

    place whole;
    /// Of the present member of an object.
    place key;
    /// How many items have been begun.
    std::size_t begun = 0;
    /// The source's own.
    std::uint64_t count = 0;
    std::uint64_t resume = 0;
    source* rest = nullptr;
};

/// A key and its value.
struct member_place {
    place key, value;
};

/// Tells a place from all others in a load. Addresses rise through a source that has bytes.
struct position {
    const char* address;
    std::uint32_t part = 0;

    auto operator<=>(const position&) const = default;
};

/// An item may lie in another source than its container: JSON inside binary data, or a slice inside a tree. So every
/// call goes to the source of its place.
class source : public std::enable_shared_from_this<source> {
public:
    source(const source&) = delete;
    source& operator=(const source&) = delete;
    virtual ~source() {
        take_repeated_keys([](const place&) {});
    }

    /// The reader calls a `text_source` inline.
    const bool is_text;

    /// Null for any other kind.
    virtual bin::data_source* as_binary() { return nullptr; }

    [[nodiscard]] virtual token peek(const place& at) = 0;

    /// Moves past a value that has no parts, and gives a string's content or another's spelling, which may lie in
    /// `scratch`. At a list or an object it stays.
    virtual token take(place& at, std::string_view& text, std::string& scratch) = 0;

    /// Moves `at`, which is past the last item, to the next one, or else past the container.
    virtual advance next(items& all, place& at) = 0;

    /// A quick test, which may miss a key that is spelled in an unusual way.
    [[nodiscard]] virtual bool is_key(const place& key, std::string_view name) = 0;

    /// Checks a value that stands inside `depth` lists and objects, and moves past it.
    virtual bool skip(place& at, std::size_t depth) = 0;

    /// Moves past a value that is read at another time, and so need not be checked.
    virtual bool leap(place& at) = 0;

    /// At least as many as can be read from a list or an object, and no more than its bytes could hold.
    [[nodiscard]] virtual std::size_t count_items(const place& container) {
        std::size_t count = 0;
        place at = container;
        for (items all(container); next(all, at) == advance::item && (++count, at.in->leap(at));) {
        }
        return count;
    }

    /// The last member with the key or, with `any_case`, failing that, in another letter case.
    virtual bool find(const place& object, std::string_view key, bool any_case, member_place& found) {
        bool is_exact = false;
        bool is_found = false;
        std::string scratch;
        place at = object;
        for (items all(object); next(all, at) == advance::item;) {
            std::string_view name;
            place spelled = all.key;
            if (spelled.in->take(spelled, name, scratch) == token::fault) break;
            if (name == key || (any_case && !is_exact && equal_ignoring_case(name, key))) {
                found = {all.key, at};
                is_found = true;
                is_exact = name == key;
            }
            if (!at.in->leap(at)) break;
        }
        return is_found;
    }

    /// A fast path for the whole of the value that the reader is at. It gives no error, and warns as the reader would.
    virtual direct read_direct(reader& /*r*/, const read_table& /*type*/, void* /*out*/) { return direct::declined; }

    /// Makes a `value` of a list or an object, which stays unopened until it is looked into, and moves past it. The
    /// source checks all of its input first, and from then on owns it and does not change, as the value may outlive the
    /// load and go to other threads.
    virtual bool slice(place& at, value& out) = 0;

    /// Makes a `value` of a list or an object, with slices for those inside it, and moves past it.
    virtual bool read_level(place& at, value& out) = 0;

    /// Writes what a migration has made of `size` bytes of this input in the input's own format, if that is worth it.
    /// Otherwise it may adjust `how` for JSON, and gives nothing.
    virtual std::optional<result<void>> write_like(const next_version& /*made*/, std::uint64_t /*size*/,
                                                   write_options& /*how*/, opened_source& /*written*/) {
        return std::nullopt;
    }

    /// Whether nothing follows the root, which `at` is past.
    [[nodiscard]] virtual bool is_end(const place& at) = 0;

    [[nodiscard]] virtual position locate(const place& at) = 0;

    /// After a load has failed: the first damage in the input, if any. It outranks a value that did not fit.
    virtual result<void> first_damage() { return {}; }

    /// A slice cannot warn as it is opened, so it leaves the keys that it finds twice for the load to take.
    void note_repeated_key(const place& key) {
        auto* const added = new repeated_key{{key.in, key.at, 0}, owner_->repeated_.load()};
        while (!owner_->repeated_.compare_exchange_weak(added->earlier, added)) {
        }
    }
    template <class Take> void take_repeated_keys(Take take) {
        if (repeated_.load(std::memory_order_relaxed) == nullptr) return;
        for (repeated_key* last = repeated_.exchange(nullptr); last != nullptr;) {
            const std::unique_ptr<repeated_key> taken(std::exchange(last, last->earlier));
            take(taken->key);
        }
    }

    /// Keeps this source alive.
    std::shared_ptr<source> share() { return {owner_->shared_from_this(), this}; }

protected:
    /// A source that lies inside another belongs to that one.
    explicit source(bool text = false, source* owner = nullptr) : is_text(text), owner_(owner ? owner : this) {}

    source* const owner_;

private:
    struct repeated_key {
        place key;
        repeated_key* earlier;
    };
    std::atomic<repeated_key*> repeated_{nullptr};
};

/// A source, and where its root stands.
struct opened_source {
    std::shared_ptr<source> owner;
    place root;
};

}  // namespace detail
}  // namespace keepsake
