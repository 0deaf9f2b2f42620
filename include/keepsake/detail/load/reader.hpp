#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <keepsake/detail/core/compiler.hpp>
#include <keepsake/detail/json/source.hpp>
#include <keepsake/detail/load/load_policy.hpp>
#include <keepsake/detail/load/table.hpp>

namespace keepsake::detail {

/// Whether the text at `p` is `"name":`. A declared name needs no escape.
KEEPSAKE_INLINE bool is_plain_key(const char* p, const char* end, std::string_view name) {
    return static_cast<std::size_t>(end - p) >= name.size() + 3 && *p == '"' &&
           std::memcmp(p + 1 + name.size(), "\":", 2) == 0 && same_bytes(p + 1, name.data(), name.size());
}

/// The field that each key named, by its position, in the last object of a type. Objects of one type nearly always
/// share an order, so a key is then found by one compare. A guess is always checked, so types may share an entry of the
/// table.
class key_order {
public:
    /// A turn stands for an object's type and how many keys it has had so far.
    [[nodiscard]] KEEPSAKE_INLINE static std::size_t start(const name_table& names) {
        return reinterpret_cast<std::uintptr_t>(names.entries.data()) * 0x9E3779B1U >> 16U;
    }

    /// It may be no field at all.
    [[nodiscard]] KEEPSAKE_INLINE std::size_t guess(std::size_t turn) const { return guesses_[turn % guesses_.size()]; }

    KEEPSAKE_INLINE std::size_t learn(std::size_t turn, std::size_t field) {
        guesses_[turn % guesses_.size()] = static_cast<std::uint8_t>(field);
        return field;
    }

private:
    std::array<std::uint8_t, 1024> guesses_{};
};

// Each of these goes to the source of its place. JSON text is by far the most common, and its functions are inlined.

KEEPSAKE_INLINE text_source& text_of(const place& at) { return static_cast<text_source&>(*at.in); }

KEEPSAKE_INLINE token peek(const place& at) { return at.in->is_text ? text_of(at).peek(at) : at.in->peek(at); }
KEEPSAKE_INLINE token take(place& at, std::string_view& text, std::string& scratch) {
    return at.in->is_text ? text_of(at).take(at, text, scratch) : at.in->take(at, text, scratch);
}
KEEPSAKE_INLINE advance next(items& all, place& at) {
    return all.whole.in->is_text ? text_of(all.whole).next(all, at) : all.whole.in->next(all, at);
}
KEEPSAKE_INLINE bool is_key(const place& key, std::string_view name) {
    return key.in->is_text ? text_of(key).is_key(key, name) : key.in->is_key(key, name);
}
KEEPSAKE_INLINE bool leap(place& at) { return at.in->is_text ? text_of(at).leap(at) : at.in->leap(at); }

/// The first member of the object at `at`. False for any other value.
KEEPSAKE_INLINE bool first_member(place at, member_place& found) {
    items all(at);
    return peek(at) == token::object && next(all, at) == advance::item && (found = {all.key, at}, true);
}

inline bool find_member(const place& at, std::string_view key, member_place& found, bool any_case = false) {
    return peek(at) == token::object && at.in->find(at, key, any_case, found);
}

/// Whether the object may be a row that was kept and then written in place of a reference. It has an `$id` and a
/// `$type`, whatever its hierarchy's tags look like, and may have more of its kind under `$rows`.
inline bool is_inline_row(const place& at) {
    member_place found;
    return find_member(at, "$id", found) && find_member(at, "$type", found);
}

/// Looks through a list or an object without checking it, until `look(all, item)` returns false.
template <class Look> void look_through(place at, Look look) {
    for (items all(at); next(all, at) == advance::item && look(all, place(at)) && leap(at);) {
    }
}

/// Keys of an object that have been dealt with before its fields are read, such as its version.
struct settled_keys {
    std::span<const std::string_view> keys;
    const settled_keys* more;
};

/// A row of Unity's table of references.
struct table_row {
    place type;
    std::string_view id;
};

/// What is known of a value from what holds it. It stays through optionals, adapters, references and migrations, and
/// does not reach the value's items.
struct surroundings {
    /// It is a list or a map whose field has `.drop_unknown()`.
    bool drops_unknown = false;
    /// It is a key of an object, and so is text whatever its type.
    bool is_key = false;
    /// It is a union, and its object has no key for its selector.
    bool lacks_selector = false;
    /// The version of a root that has no mark, or 0.
    int version = 0;
    /// The key, as it is spelled, that chose the class of a record.
    std::string_view tag_key{};
    /// The tag of a row, which a base's migration is shown under that key.
    std::string_view row_tag{};
    const settled_keys* settled = nullptr;
    const table_row* row = nullptr;
    /// The field by which a map keys the record.
    std::size_t key_field = no_index;
    /// The field that gets the whole of a record of `.otherwise`. No key is unknown to such a record.
    std::size_t kept_field = no_index;
    /// Where to note which fields the record has.
    given_fields* given = nullptr;

    [[nodiscard]] bool has_settled(std::string_view key) const {
        for (const settled_keys* some = settled; some != nullptr; some = some->more) {
            for (const std::string_view one : some->keys) {
                if (equal_ignoring_case(one, key)) return true;
            }
        }
        return false;
    }
};
inline constexpr surroundings no_surroundings;

/// Reads the values that may stand somewhere else than where they are met.
class reference_hooks {
public:
    virtual bool read(const read_table& type, void* out) = 0;
    /// Whether the root has Unity's table, which stands at `table` if that is given.
    virtual bool has_rows(const place* table = nullptr) = 0;
    /// A migration has made `made` of the object at `old`. It has no source if the object is not read at all.
    virtual void replace(const place& old, const place& made) = 0;

protected:
    ~reference_hooks() = default;
};

/// Hooks for types with pointers. They delay inserting an element until its pointers are set.
class link_hooks {
public:
    virtual bool put(const read_table& type, void* out, part_source& from, const place& where) = 0;
    virtual bool read_kept(value::object& out) = 0;
    /// `out` is where the record at `where` keeps its own object or its unknown keys.
    virtual void note_holder(value::object& out, const place& where) = 0;
    /// False ends the attempt. A step runs once for each object, so not in an attempt that may have to be made again.
    virtual bool may_migrate() = 0;

protected:
    ~link_hooks() = default;
};

/// What a migration made of an object.
struct view {
    place object;
    opened_source made;
};

/// The state of one attempt to read, and the steps that every shape's reader takes.
///
/// The functions that recurse keep small frames, and so leave searches and messages to ones that are not inlined.
/// Every function that reads returns false on failure. A value that does not fit leaves `notes.failure`. Damaged input
/// may leave nothing, as it is worded afterwards.
class reader final : public load_policy {
public:
    /// `bytes` is the size of the input, or `no_index` for a tree.
    reader(const opened_source& whole, std::size_t bytes, const read_options& settings, findings& found)
        : load_policy(settings, found), input(*whole.owner), root(whole.root), size(bytes), at(whole.root) {}

    source& input;
    const place root;
    const std::size_t size;
    place at;
    std::size_t depth = 0;
    const surroundings* about = &no_surroundings;
    std::string scratch;
    key_order order;
    std::uint64_t odd_types = 0;
    reference_hooks* references = nullptr;
    bool follows_references = false;
    link_hooks* links = nullptr;
    fast_links fast;
    /// Those that a finding or a reference may still lead into.
    std::vector<view> views;
    /// One that a migration no longer needs, for the next.
    std::shared_ptr<tree_source> spare_tree;
    std::uint64_t steps_run = 0;
    /// How many old structs are being read, and those that must last until the outer ones are written.
    unsigned open_structs = 0;
    std::vector<std::shared_ptr<void>> old_structs;
    /// Reading a second value over the first would mix them. So an attempt ends at a repeated key, and the next looks
    /// through each object for the last of each key before it reads.
    bool met_repeated_key = false;
    bool looks_ahead = false;
    /// The fast path is on an object that cannot be made anew if it fails.
    bool reads_over = false;
    /// How many fast paths have failed on the values around this one. Each may have read it, so they are limited.
    unsigned misses = 0;
    place last_miss;
    unsigned open_migrations = 0;
    static constexpr unsigned most_misses = 6;

    [[nodiscard]] KEEPSAKE_INLINE token peek() const { return detail::peek(at); }

    /// `text` lasts until the next value is taken.
    KEEPSAKE_INLINE token take(place& where, std::string_view& text) { return detail::take(where, text, scratch); }
    KEEPSAKE_NOINLINE token text_at(place where, std::string_view& text) { return take(where, text); }

    KEEPSAKE_INLINE bool take_null() { return peek() == token::null && skip_value(); }
    KEEPSAKE_NOINLINE bool skip_value() { return at.in->skip(at, depth); }

    /// In JSON text: moves on if `parse(first, end)` takes the whole token.
    template <class Parse> KEEPSAKE_INLINE bool parse_in_place(Parse parse) {
        if (!at.in->is_text) return false;
        const text_source& json = text_of(at);
        return json.take_until(at, parse(json.text_at(at.at), json.end()));
    }

    KEEPSAKE_INLINE bool read(const read_table& type, void* out) {
        if (follows_references && type.kind >= shape::bytes) return references->read(type, out);
        return type.operations.read(*this, type, out);
    }

    /// Where an object stood before any migration, which tells it from all others.
    [[nodiscard]] place origin_of(place object) const {
        while (object.view != 0 && object == views[object.view - 1].made.root) object = views[object.view - 1].object;
        return object;
    }

    /// Once the value at `start` has been read: false if that was the root, and more follows it. A tree's root may be
    /// a slice from the middle of its source.
    [[nodiscard]] bool is_whole(const place& start) const {
        return start != root || size == no_index || at.in->is_end(at);
    }

    /// Calls `read()` with other surroundings.
    template <class Read> KEEPSAKE_INLINE bool with(const surroundings& known, Read read) {
        const surroundings* const outer = std::exchange(about, &known);
        const bool done = read();
        about = outer;
        return done;
    }

    /// Calls `item(all)` at each item of the list or object here. It is the only way to go a level deeper.
    template <class Item> KEEPSAKE_INLINE bool each_item(Item item) {
        if (depth >= options.limits.max_depth) return too_deep();
        ++depth;
        const surroundings* const outer = std::exchange(about, &no_surroundings);
        items all(at);
        advance step{};
        while ((step = next(all, at)) == advance::item && item(all)) {
        }
        about = outer;
        --depth;
        return step == advance::end;
    }

    /// Calls `element()` for each element of the list here, and drops those that may be dropped.
    template <class Element> KEEPSAKE_INLINE bool each_element(Element element) {
        const bool drops_unknown = about->drops_unknown;
        return each_item([&](const items&) {
            const place start = at;
            return element() || drop(start, drops_unknown);
        });
    }

    /// Calls `read()` for a value whose objects may be met again, and must then be known by their places.
    template <class Read> bool without_fast_links(Read read) {
        object_graph* const graph = std::exchange(fast.graph, nullptr);
        const bool done = read();
        fast.graph = graph;
        return done;
    }

    /// Calls `read()` at another place, and comes back. It is the only way to follow a reference.
    template <class Read> bool follow(const place& other, Read read) {
        if (followed_ > options.limits.max_depth) return too_deep();
        ++followed_;
        const place here = std::exchange(at, other);
        const bool done = without_fast_links(read);
        at = here;
        --followed_;
        return done;
    }

    /// Counts a value that is about to be read once more against a limit, so that a short input cannot cost much.
    bool may_read_again(const place& value) {
        if (input_weight_ == 0) input_weight_ = size != no_index ? size : weight(root, 0);
        copied_ += weight(value, depth);
        if (copied_ <= 256 * input_weight_ && copied_ + input_weight_ <= options.limits.max_size) return true;
        return fail(at, make_diagnostic(errc::too_large,
                                        "with the copies that its references stand for, the text is more than 256 "
                                        "times as long, or longer than limits.max_size"));
    }

    /// About how many bytes a value takes. A tree has none, so its values are counted.
    KEEPSAKE_NOINLINE std::uint64_t weight(const place& value, std::size_t inside) {
        place after = value;
        if (!leap(after)) return 1;
        if (after != value)
            return static_cast<std::uint64_t>(after.in->locate(after).address - value.in->locate(value).address);
        std::string_view text;
        if (text_at(value, text) < token::list || inside >= options.limits.max_depth) return 1 + text.size();
        std::uint64_t sum = 1;
        look_through(value, [&](const items&, const place& item) { return sum += weight(item, inside + 1), true; });
        return sum;
    }

    /// Tries the source's fast path, on an object that can be read over or thrown away if it fails.
    KEEPSAKE_INLINE direct read_direct(const read_table& type, void* out) {
        const bool has_links = type.operations.has_links;
        if (misses >= most_misses || (has_links && fast.graph == nullptr)) return direct::declined;
        const findings::mark before = notes.now();
        const graph_mark noted = has_links ? fast.now() : graph_mark();
        const direct outcome = at.in->read_direct(*this, type, out);
        if (outcome != direct::failed) return outcome;
        notes.go_back(before);
        if (has_links) fast.go_back(noted);
        last_miss = at;
        return outcome;
    }

    /// Calls `read()` for a value on which the fast path ended as `tried` says, unless that has read it.
    template <class Read> KEEPSAKE_INLINE bool unless_done(direct tried, Read read) {
        if (tried == direct::done) return true;
        const unsigned outer = std::exchange(misses, misses + (tried == direct::failed ? 1 : 0));
        const bool done = read();
        misses = outer;
        return done;
    }

    /// Adds a part to a list, a set or a map, or runs an adapter.
    KEEPSAKE_INLINE bool put(const read_table& type, void* out, part_source& from, const place& where) {
        return (links != nullptr ? links->put(type, out, from, where) : type.operations.put(out, from)) ||
               explain_refusal(from, where);
    }

    /// When lenient, `null` is an empty list, map or string, as other programs write one that was never set.
    KEEPSAKE_COLD bool null_or_mismatch(std::string_view expected) {
        if (options.lenient && take_null()) return true;
        return reject(at, errc::type_mismatch, expected,
                      peek() == token::null ? lenient_advice(options, "take it for an empty one") : "");
    }

    KEEPSAKE_COLD bool mismatch(std::string_view expected) { return reject(at, errc::type_mismatch, expected); }

    /// After the value at `start` has failed: skips it with a warning, if it may be dropped.
    KEEPSAKE_COLD bool drop(const place& start, bool drops_unknown) {
        if (!may_drop(drops_unknown)) return false;
        diagnostic cause = take_failure();
        at = start;
        return skip_value() && (dropped(start, std::move(cause)), true);
    }

    [[nodiscard]] KEEPSAKE_COLD std::string found_at(const place& where) const override {
        std::string own_scratch;
        std::string_view text;
        place value = where;
        switch (value.in->take(value, text, own_scratch)) {
            case token::fault: return "nothing";
            case token::list: return "a list";
            case token::object: return "an object";
            case token::string: return concat({"the string ", in_quotes(text)});
            default: return excerpt(text);
        }
    }

private:
    KEEPSAKE_COLD bool too_deep() { return fail(at, depth_error(options.limits.max_depth)); }

    /// After a `put` has failed: gives the error, if it was the container that refused the part. Always false.
    KEEPSAKE_COLD bool explain_refusal(part_source& from, const place& where) {
        if (const auto most = std::exchange(from.full_at, std::nullopt)) return fail(where, too_many_elements(*most));
        return std::exchange(from.met_nan, false) &&
               fail(where, make_diagnostic(errc::invalid_value, complaint::nan_key));
    }

    std::size_t followed_ = 0;
    std::uint64_t input_weight_ = 0;
    std::uint64_t copied_ = 0;
};

}  // namespace keepsake::detail
