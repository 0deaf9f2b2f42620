#if !defined(KEEPSAKE_WITH_SQLITE)

#include "worlds.hpp"

namespace savetool {

opened open_world_info(const std::string& name) {
    const char* const why =
        "this is a world, and this savetool was built without SQLite; build it with -DKEEPSAKE_WITH_SQLITE=ON";
    return {.kind = container::world, .fault = fault{{.code = ks::errc::io, .detail = why, .file = name}}};
}

opened open_part(const std::string& name, const request& /*asked*/) { return open_world_info(name); }
int verify_world(const std::string& name, const secret& /*key*/) { return fail(*open_world_info(name).fault); }
int list_world(const request& asked) { return verify_world(asked.file, {}); }
int erase_part(const request& asked) { return verify_world(asked.file, {}); }
int restore_part(const request& asked) { return verify_world(asked.file, {}); }
int rescue_world(const request& asked) { return verify_world(asked.file, {}); }
int write_part(const request& asked, const ks::save_header& /*header*/, const std::string& /*json*/) {
    return verify_world(asked.file, {});
}

}  // namespace savetool

#endif
