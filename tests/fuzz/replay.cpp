// In place of libFuzzer: gives a fuzzer each file in the folders that are named, whole and cut short.
#include <cstddef>
#include <cstdint>
#include <cstdio>
#include <filesystem>
#include <fstream>
#include <iterator>
#include <string>
#include <vector>

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size);

int main(int count, char** arguments) {
    std::size_t files = 0;
    for (int i = 1; i < count; ++i) {
        for (const auto& entry : std::filesystem::recursive_directory_iterator(arguments[i])) {
            if (!entry.is_regular_file()) continue;
            std::fprintf(stderr, "%s\n", entry.path().string().c_str());
            std::ifstream in(entry.path(), std::ios::binary);
            const std::string bytes(std::istreambuf_iterator<char>(in), {});
            for (const std::size_t size : {bytes.size(), bytes.size() * 2 / 3, bytes.size() / 3}) {
                // It has no spare room, so that a sanitizer sees a read past the end.
                const std::vector<std::uint8_t> input(bytes.data(), bytes.data() + size);
                LLVMFuzzerTestOneInput(input.data(), input.size());
            }
            ++files;
        }
    }
    return files == 0 ? 1 : 0;
}
