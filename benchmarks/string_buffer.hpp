// A stream's buffer over a string itself, as a stringstream would add a copy.
#pragma once

#include <cstddef>
#include <streambuf>
#include <string>

namespace bench {

class string_buffer : public std::streambuf {
public:
    explicit string_buffer(std::string& bytes) : bytes_(bytes) {
        setg(bytes.data(), bytes.data(), bytes.data() + bytes.size());
    }

protected:
    std::streamsize xsputn(const char* from, std::streamsize size) override {
        bytes_.append(from, static_cast<std::size_t>(size));
        return size;
    }

private:
    std::string& bytes_;
};

}  // namespace bench
