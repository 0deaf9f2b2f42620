#pragma once

#include <cstddef>
#include <memory>
#include <type_traits>
#include <unordered_set>
#include <utility>
#include <vector>

#include <keepsake/detail/table/type_table.hpp>

// The table of a pointer into an open hierarchy has only the listed classes. These add the registered ones to it.

namespace keepsake::detail {

/// The alternatives of a variant or a hierarchy. Registered classes come after those of the table.
template <class Operations> class alternatives {
public:
    alternatives(const type_table<Operations>& variant, added_subclasses added) : variant_(variant), added_(added) {}
    alternatives(const type_table<Operations>& variant, const context& with)
        : alternatives(variant, variant.added != nullptr ? variant.added(with) : added_subclasses()) {}

    /// Whether the hierarchy is open, and the context has no registry for it.
    [[nodiscard]] bool lacks_registry() const { return added_.lacks_registry; }

    [[nodiscard]] const name_table& names() const {
        return added_.family != nullptr ? added_.family->names : *variant_.names;
    }
    [[nodiscard]] std::size_t count() const { return names().count; }

    /// The one that is the pointer's own class, or `no_index`.
    [[nodiscard]] std::size_t own() const {
        return added_.family != nullptr && variant_.own == no_index ? added_.family->own : variant_.own;
    }

    /// Null unless the class with this index is a registered one.
    [[nodiscard]] const subclass_code* code(std::size_t index) const {
        const subclass_family::member* const one = added_.family != nullptr ? added_.family->at(index) : nullptr;
        return one != nullptr ? &one->code() : nullptr;
    }

    [[nodiscard]] const type_table<Operations>& operator[](std::size_t index) const {
        if (index < variant_.part_count) return variant_.part(index);
        if constexpr (std::is_same_v<Operations, read_operations>) {
            return *code(index)->read;
        } else if constexpr (std::is_same_v<Operations, no_operations>) {
            return *code(index)->facts;
        } else {
            return *code(index)->outline;
        }
    }

    /// Makes a copy of the table's facts count the registered classes as listed ones.
    void list_in(type_facts& copy) const {
        if (copy.kind != shape::variant) return;
        copy.added = nullptr;
        copy.names = &names();
        copy.part_count = count();
        copy.own = own();
    }

private:
    const type_table<Operations>& variant_;
    added_subclasses added_;
};

/// The registered classes that a type can hold, at any depth.
class reached_subclasses {
public:
    template <class Operations> reached_subclasses(const type_table<Operations>& root, const context& with) {
        add(root, with);
    }

    /// The table of each pointer that can hold some, with those.
    std::vector<std::pair<const type_facts*, const subclass_family*>> pointers;
    bool lacks_registry = false;
    /// As in `features`, of the whole type with those classes and its pimpl members.
    bool has_objects = false;
    bool has_raw_pointers = false;

    /// Whether `test(code)` holds for one of them.
    template <class Test> [[nodiscard]] bool any(Test test) const {
        for (const auto& [pointer, family] : pointers) {
            for (const subclass_family::member& one : family->members) {
                if (test(one.code())) return true;
            }
        }
        return false;
    }

private:
    template <class Operations> void add(const type_table<Operations>& type, const context& with) {
        if (type.kind < shape::optional || !seen_.insert(&type).second) return;
        has_objects = has_objects || type.has_identity;
        has_raw_pointers = has_raw_pointers || type.is_raw_reference;
        for (std::size_t i = 0; i != type.part_count; ++i) add(type.part(i), with);
        if (type.added == nullptr) return;
        const added_subclasses added = type.added(with);
        lacks_registry = lacks_registry || added.lacks_registry;
        if (added.family == nullptr) return;
        pointers.emplace_back(&type, added.family);
        if (!seen_.insert(added.family).second) return;
        for (const subclass_family::member& one : added.family->members) add(*one.code().facts, with);
    }

    std::unordered_set<const void*> seen_;
};

}  // namespace keepsake::detail
