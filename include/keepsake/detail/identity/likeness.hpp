#pragma once

#include <cstdint>
#include <functional>
#include <string_view>
#include <type_traits>

#include <keepsake/detail/table/features.hpp>
#include <keepsake/reflect/adapter.hpp>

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

/// It follows no pointer, calls no adapter that could need a context, and leaves out what a load fills in only once the
/// pointers are set.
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
    } else if constexpr (requires { Model::is_property; } || requires { requires Model::member_for_member; }) {
        const auto& saved = Model::save(value, {});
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

}  // namespace keepsake::detail
