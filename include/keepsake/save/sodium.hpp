#pragma once

// Opt-in: link keepsake::sodium.

#include <sodium.h>

#include <array>
#include <cstddef>
#include <memory>
#include <string>
#include <string_view>

#include <keepsake/core/text.hpp>
#include <keepsake/save/codec.hpp>

namespace keepsake {
namespace detail {

class sodium_cipher {
public:
    explicit sodium_cipher(std::string_view secret) {
        if (secret.empty()) {
            ready_ = error{.code = errc::wrong_key, .detail = "the key is empty"};
        } else if (sodium_init() < 0) {
            ready_ = error{.code = errc::missing_codec, .detail = "libsodium could not start"};
        } else {
            crypto_generichash(key_.data(), key_.size(), data_of(secret), secret.size(), nullptr, 0);
        }
    }
    sodium_cipher(const sodium_cipher&) = delete;
    sodium_cipher& operator=(const sodium_cipher&) = delete;
    ~sodium_cipher() { sodium_memzero(key_.data(), key_.size()); }

    [[nodiscard]] result<std::string> encrypt(std::string_view bytes, std::string_view header) const {
        if (!ready_) return ready_.error();
        std::string out(nonce_size + bytes.size() + tag_size, '\0');
        auto* const nonce = reinterpret_cast<unsigned char*>(out.data());
        randombytes_buf(nonce, nonce_size);
        crypto_aead_xchacha20poly1305_ietf_encrypt(nonce + nonce_size, nullptr, data_of(bytes), bytes.size(),
                                                   data_of(header), header.size(), nullptr, nonce, key_.data());
        return out;
    }

    [[nodiscard]] result<std::string> decrypt(std::string_view bytes, std::string_view header,
                                              std::size_t max_size) const {
        if (!ready_) return ready_.error();
        if (bytes.size() < nonce_size + tag_size) {
            return error{.code = errc::damaged, .detail = "the body is too short to be encrypted"};
        }
        const std::size_t size = bytes.size() - nonce_size - tag_size;
        if (size > max_size) return error{.code = errc::too_large, .detail = "the body is more than limits.max_size"};
        std::string out(size, '\0');
        const unsigned char* const nonce = data_of(bytes);
        if (crypto_aead_xchacha20poly1305_ietf_decrypt(reinterpret_cast<unsigned char*>(out.data()), nullptr, nullptr,
                                                       nonce + nonce_size, size + tag_size, data_of(header),
                                                       header.size(), nonce, key_.data()) != 0) {
            // The checksum has already ruled out an accident.
            return error{.code = errc::wrong_key, .detail = "the save was encrypted with another key, or was forged"};
        }
        return out;
    }

private:
    static constexpr std::size_t nonce_size = crypto_aead_xchacha20poly1305_ietf_NPUBBYTES;
    static constexpr std::size_t tag_size = crypto_aead_xchacha20poly1305_ietf_ABYTES;

    static const unsigned char* data_of(std::string_view text) {
        return reinterpret_cast<const unsigned char*>(text.data());
    }

    std::array<unsigned char, crypto_aead_xchacha20poly1305_ietf_KEYBYTES> key_{};
    result<void> ready_;
};

}  // namespace detail

/// Authenticated encryption with libsodium's XChaCha20-Poly1305. The header stays readable, but cannot be changed.
/// The key is a plain hash of `secret`, which should be long and random: it is not stretched as a password would be.
inline codec sodium_codec(std::string_view secret) {
    const auto cipher = std::make_shared<const detail::sodium_cipher>(secret);
    return {
        .name = "xchacha20poly1305",
        .encode = [cipher](std::string_view bytes, std::string_view header) { return cipher->encrypt(bytes, header); },
        .decode = [cipher](std::string_view bytes, std::string_view header,
                           std::size_t max_size) { return cipher->decrypt(bytes, header, max_size); },
        .authenticates = true,
        .concurrent = true};
}

}  // namespace keepsake
