#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <typeinfo>
#include <vector>

#include <keepsake/core/context.hpp>
#include <keepsake/detail/reflect/name_table.hpp>

// What a `subclass_registry` holds. The file that adds a class compiles all of its code, and any other reaches that
// through here, with no need to see the class.

namespace keepsake::detail {

class deletion;
class hook_run;
class writer;
struct no_operations;
struct predictor;
struct read_operations;
struct written_object;
template <class Operations> struct type_table;
namespace bin {
class packer;
struct unpack_operations;
struct unpacker;
}  // namespace bin
namespace schema {
struct outline_operations;
}

/// A class by a pointer to which a registered one can be held: itself, or a base.
struct subclass_base {
    type_id id;
    /// The tags that the descriptions list for such a pointer.
    const name_table* listed;
    void* (*from_object)(void* object);
    const void* (*to_object)(const void* base);
};

/// All are null if the file that added the class does not include <keepsake/binary.hpp>.
struct subclass_binary {
    char* (*pack)(bin::packer& w, char* p, const void* object, std::size_t depth) = nullptr;
    const char* (*unpack)(bin::unpacker& c, const char* p, void* object, std::size_t depth) = nullptr;
    const type_table<bin::unpack_operations>* table = nullptr;
};
template <class Root, class Codec> inline constexpr subclass_binary binary_of_subclass{};

/// A registered class as constant data. An `object` is always the address of the whole.
struct subclass_code {
    type_id id{};
    /// Null without RTTI.
    const std::type_info* type{};
    /// Another file may have a class of the same name. It may also if the name of `type` starts with `Z`.
    bool is_local{};
    /// The root of the hierarchy comes first.
    std::span<const subclass_base> bases{};

    void* (*make)(const context& with){};
    std::shared_ptr<void> (*make_shared)(const context& with){};
    /// Null if it can have no `.owning()` pointers, and no class with `before_delete`.
    void (*delete_in)(void* object, std::size_t unused, deletion& run){};

    const type_table<no_operations>* facts{};
    const type_table<read_operations>* read{};
    const type_table<schema::outline_operations>* outline{};

    /// These two do what follows the tag, or has it inside. `predict` is null for a class that is left to the reader.
    char* (*write)(writer& w, char* p, const void* object, std::size_t depth, std::string_view tag){};
    const char* (*predict)(predictor& c, const char* p, const char* start, void* object, std::uint32_t id){};
    /// These two make it a row of Unity's table. They are null unless it is a record.
    char* (*write_row)(writer& w, char* p, const void* object, std::size_t depth){};
    written_object (*as_written)(const void* object){};
    bool (*hooks)(hook_run& run, void* object){};
    subclass_binary binary{};
};

struct registered_class {
    const subclass_code* code;
    /// Its tag, and then its aliases.
    std::vector<std::string> names;
};

/// The registered classes that a pointer to one class can hold. It never changes: the registry makes another.
class subclass_family : public std::enable_shared_from_this<subclass_family> {
public:
    struct member {
        std::shared_ptr<const registered_class> registered;
        /// The pointer's class.
        const subclass_base* base;
        /// Among the pointer's alternatives.
        std::size_t index = 0;

        [[nodiscard]] const subclass_code& code() const { return *registered->code; }
        [[nodiscard]] std::string_view tag() const { return registered->names[0]; }
    };

    /// `sorted` is not empty.
    explicit subclass_family(std::vector<member> sorted);
    subclass_family(const subclass_family&) = delete;
    subclass_family& operator=(const subclass_family&) = delete;

    /// They are in the order of their tags, so that no save depends on the order in which they were added.
    std::vector<member> members;
    /// The listed tags, and then those of the members.
    name_table names;
    /// The index of the pointer's own class, if that is a member.
    std::size_t own = name_table::none;

    [[nodiscard]] type_id pointee() const { return members[0].base->id; }
    [[nodiscard]] std::size_t listed() const { return names.count - members.size(); }

    /// Null for the index of a listed class, and for `name_table::none`.
    [[nodiscard]] const member* at(std::size_t index) const {
        return index >= listed() && index < names.count ? &members[index - listed()] : nullptr;
    }

    /// Each shared library may have its own `type_info` for a class, so the name is tried after the address. That is
    /// never done for a local class, whose name Clang does not tell from that of another file's.
    [[nodiscard]] const member* find(const std::type_info& type) const {
        const auto same = std::lower_bound(by_address_.begin(), by_address_.end(), &type, &is_at_lower_address);
        if (same != by_address_.end() && (*same)->code().type == &type) return *same;
        const std::string_view name = type.name();
        const auto alike = std::lower_bound(by_name_.begin(), by_name_.end(), name, &has_lower_name);
        return alike != by_name_.end() && (*alike)->code().type->name() == name ? *alike : nullptr;
    }

private:
    static bool is_at_lower_address(const member* one, const std::type_info* type) {
        return std::less<>()(one->code().type, type);
    }
    static bool has_lower_name(const member* one, std::string_view name) { return one->code().type->name() < name; }

    std::vector<name_entry> entries_;
    std::vector<std::uint16_t> buckets_;
    std::vector<const member*> by_address_, by_name_;
};

namespace complaint {
inline constexpr std::string_view no_registry =
    "the context has no subclass_registry for this open hierarchy; pass {.context = {registry}}";
}

/// A registry's families, that of the root first.
using subclass_families = std::vector<std::shared_ptr<const subclass_family>>;

/// What a context has for a pointer into an open hierarchy.
struct added_subclasses {
    /// Null if no registered class fits the pointer.
    const subclass_family* family = nullptr;
    bool lacks_registry = false;

    /// `registry` is null if the context has none.
    static added_subclasses in(const subclass_families* registry, type_id pointee) {
        if (registry == nullptr) return {nullptr, true};
        for (const auto& one : *registry) {
            if (one->pointee() == pointee) return {one.get()};
        }
        return {};
    }
};

}  // namespace keepsake::detail
