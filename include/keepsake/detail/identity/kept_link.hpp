#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <type_traits>

#include <keepsake/detail/table/features.hpp>
#include <keepsake/json/value.hpp>
#include <keepsake/reflect/adapter.hpp>

#if defined(KEEPSAKE_BODIES)
#include <forward_list>
#endif

// Each save gives out its ids anew, so the ids in JSON that a load keeps as a `value` mean nothing afterwards. Instead,
// every kept object that has an id or is a reference carries a link to a record of the object that it stood for.

namespace keepsake::detail {

/// Hashes of what an object holds. Nothing tells the library when a game moves or destroys an object that no
/// `shared_ptr` owns, so this is all by which a save can recognise one that was loaded.
struct likeness {
    /// Each covers the one before it too: the class, then the strings outside lists, then all other values.
    std::uint64_t type = 0, name = 0, whole = 0;
    /// Whether one of those strings is not empty.
    bool has_name = false;

    void add(std::string_view bytes, bool is_name) {
        const std::uint64_t hash = std::hash<std::string_view>()(bytes);
        whole = (whole ^ hash) * 0x100000001B3U;
        if (is_name) name = (name ^ hash) * 0x100000001B3U;
        has_name = has_name || (is_name && !bytes.empty());
    }
};

/// Hashes `value` into `out`. It follows no pointer, calls no adapter that could need a context, and leaves out what a
/// load fills in only once the pointers are set.
template <class Model>
void add_likeness([[maybe_unused]] likeness& out, [[maybe_unused]] const typename Model::type& value,
                  [[maybe_unused]] bool in_list) {
    using T = typename Model::type;
    constexpr shape kind = Model::kind;
    if constexpr ((kind == shape::adapted || set_like<T>) && linked<Model>) {
        return;
    } else if constexpr (kind == shape::string && char_buffer<T>) {
        const std::string_view buffer(value, sizeof value);
        out.add(buffer.substr(0, buffer.find('\0')), !in_list);
    } else if constexpr (kind == shape::string) {
        out.add({value.data(), value.size()}, !in_list);
    } else if constexpr (kind == shape::record || kind == shape::tuple || kind == shape::sequence) {
        each_part<Model>(value, [&]<class Part>(Part, const auto& part) {
            if constexpr (kind == shape::sequence && (unordered<T> || has_identity<typename Part::type>)) {
                out.add({}, false);
            } else {
                add_likeness<Part>(out, part, in_list || kind == shape::sequence);
            }
            return true;
        });
    } else if constexpr (kind == shape::optional && !owning_pointer<T>) {
        if (value) add_likeness<typename Model::element>(out, *value, in_list);
    } else if constexpr (
        requires { Model::is_property; } || is_selector<Model> || requires { requires Model::member_for_member; }) {
        const context none;
        const auto& saved = Model::save(value, none);
        if constexpr (!is_result<std::remove_cvref_t<decltype(saved)>>)
            add_likeness<typename Model::saved>(out, saved, in_list);
    } else if constexpr (std::is_arithmetic_v<T> || std::is_enum_v<T>) {
        out.add({reinterpret_cast<const char*>(&value), sizeof value}, false);
    }
}

using likeness_function = likeness (*)(const void* object);

template <class T> likeness likeness_of(const void* object) {
    likeness out;
    out.add(spelling::of<T>(), false);
    out.type = out.name = out.whole;
    add_likeness<model<shape::record, T>>(out, *static_cast<const T*>(object), false);
    return out;
}

/// Tells a root from one of another type, such as the struct that a migration has made of it. It is never 0.
inline std::uint64_t root_mark(std::size_t size, const name_table* names) {
    likeness all{.whole = size};
    for (std::size_t i = 0; names != nullptr && i != names->count; ++i) all.add(names->name(i), false);
    return all.whole * 2 + 1;
}

inline std::uintptr_t address_number(const void* address) { return reinterpret_cast<std::uintptr_t>(address); }

/// An object of a load that kept JSON holds or refers to. It may be several of these things at once.
struct kept_target {
    /// A live object that a `shared_ptr` owns.
    identity shared{};
    std::weak_ptr<void> owner{};

    /// Any other live object, as it was loaded.
    struct trace {
        likeness looks;
        /// If `root` is not 0, the object lies in the bytes of a root with that `root_mark`, and this is its offset.
        std::uintptr_t address;
        std::uint64_t root;
        /// Whether only records lie between the root and it, so that the game cannot put it elsewhere.
        bool is_fixed;
        /// How many objects had its `looks.name` and its `looks.whole`, itself included. Both are 0 if there is none.
        std::uint64_t namesakes, twins;
    } live{};

    /// An object that stood apart from the references to it, as a row of Unity's table does, and that nothing loaded.
    /// It is null for any other.
    value row{};
    std::string tag{};

    /// How many references in kept JSON lead here.
    std::size_t references = 0;
    /// Whether the text had its id only in a row's `rid`. Its class may then have no identity.
    bool is_id_optional = false;
};

struct kept_graph;

struct kept_link {
    enum class role : std::uint8_t {
        definition,
        /// Where a live record keeps its own object or its unknown keys. It goes wherever the game moves the record.
        holder,
        reference,
        null,
        /// An `$id` or a `$ref` that links nothing and cannot be taken for an id of ours is the user's own.
        text,
    };

    role kind;
    /// Null for a reference to an id that the text did not have.
    kept_target* target;
    const kept_graph* graph;
};

#if defined(KEEPSAKE_BODIES)
/// The links and targets of one load. The game's values share its ownership, and the values in its rows do not, so it
/// forms no cycle and a chain of rows is freed in a loop.
struct kept_graph : std::enable_shared_from_this<kept_graph> {
    std::forward_list<kept_link> links;
    std::forward_list<kept_target> targets;
};
#endif

}  // namespace keepsake::detail
