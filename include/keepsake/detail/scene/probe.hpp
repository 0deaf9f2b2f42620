#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <set>
#include <string>
#include <string_view>
#include <utility>

#include <keepsake/detail/core/exceptions.hpp>
#include <keepsake/detail/save/load_receipt.hpp>
#include <keepsake/detail/save/typed/surplus.hpp>
#include <keepsake/detail/scene/read.hpp>
#include <keepsake/save/text_store.hpp>

namespace keepsake::detail {

/// What a scene tells a store about the data that it takes in, so that the store drops no other.
class scene_probe {
public:
    /// `version`, with a probe for the kinds of component that are declared by now. A background save asks it later, so
    /// it has its own copy of them.
    [[nodiscard]] data_version added_to(data_version version, const scene_registry& registry, const context& with) {
        if (!kinds_ || kinds_->size() != registry.kinds().size()) {
            auto kinds = std::make_shared<kind_tables>();
            for (const auto& [name, kind] : registry.kinds()) kinds->emplace(name, kind.type->facts);
            kinds_ = std::move(kinds);
        }
        seen_subclasses added;
        for (const auto& [name, kind] : registry.kinds()) {
            if (kind.type->is_open) added.add(*kind.type->facts, with);
        }
        version.probe = {
            .type = &root(),
            .version = version.number,
            .surplus_in = [kinds = kinds_, added](std::string_view json) { return surplus_in(json, *kinds, added); },
            .has_json_in_binary = true,
            .edition = edition_,
            .is_open = !added.empty()};
        return version;
    }

    /// How much a load or a claim took in. What the scene keeps as text counts as taken, whatever was said of it.
    load_state note_outcome(const result<void>& outcome, const read_options& options,
                            const scene_registry& registry) noexcept {
        load_state state = state_after(outcome, options.salvage, [](const warning&) { return true; });
        if (state != load_state::taken || options.unknown_keys == key_policy::ignore) edition_ = next_edition();
        if (state == load_state::taken) return state;
        ignoring_exceptions([&] {
            std::set<std::string, std::less<>> kept;
            for (const auto& [id, object] : registry.kept) {
                for (const kept_component& part : object.components) kept.insert(saveable_path(id, part.key));
            }
            const auto is_lost = [&](const warning& note) { return !kept.contains(component_in(note.path)); };
            state = state_after(outcome, options.salvage, is_lost);
        });
        return state;
    }

private:
    using kind_tables = std::map<std::string, const facts_table*, std::less<>>;

    static const facts_table& root() { return *table_of<scene_body, no_operations>; }

    static std::uint64_t next_edition() noexcept {
        static std::atomic<std::uint64_t> last = 0;
        return ++last;
    }

    /// The start of a path, as far as `/saveables/ID/Name`.
    static std::string_view component_in(std::string_view path) {
        std::size_t end = 0;
        for (int level = 0; level < 3 && end != std::string_view::npos; ++level) end = path.find('/', end + 1);
        return path.substr(0, end);
    }

    static surplus surplus_in(std::string_view json, const kind_tables& kinds, const seen_subclasses& added) {
        surplus found;
        add_surplus(found, json, root());
        for (json_items object(member_of(json, "saveables")); object.next();) {
            for (json_items part(object.value); part.next();) {
                const auto kind = kinds.find(std::string_view(part.key).substr(0, part.key.find('#')));
                if (kind == kinds.end()) {
                    found.undeclared.push_back(fingerprint_of(part.key));
                } else {
                    const std::uint64_t place = fingerprint_of(part.key, fingerprint_of(object.key));
                    add_surplus(found, member_of(part.value, "data"), *kind->second, added, place);
                }
            }
        }
        return found;
    }

    std::shared_ptr<const kind_tables> kinds_;
    std::uint64_t edition_ = next_edition();
};

}  // namespace keepsake::detail
