#pragma once

#include <string>
#include <vector>

#include <keepsake/detail/save/world/world_probe.hpp>
#include <keepsake/detail/save/world/world_reader.hpp>

namespace keepsake::detail {

struct sqlite_part_walker {
    /// It fails only if the keys cannot be read, and changes no file.
    static result<void> walk(const part_walk& call) {
        const world_options options{.codecs = call.store.codecs, .limits = call.store.limits};
        const world::world_file file(call.file, options, world::purpose::inspect);
        world::load_memory memory;
        world::world_reader reader(file, options, memory);
        result<std::vector<std::string>> keys = std::vector<std::string>();
        result<void> listed =
            reader.read([&](world::part_table& table) { return (keys = table.keys(call.prefix)).status(); });
        if (!listed) return listed;
        for (const std::string& key : *keys) {
            load_info found;
            call.ended(key, reader.load(key, {call.known, {}, {}, call.use, found}));
        }
        return listed;
    }
};

template <class T> sqlite_part_walker part_walker_for(world_probe<T>* probe);

}  // namespace keepsake::detail
