#include "http/base/crypto.hpp"

#include <array>
#include <memory>

#include <openssl/core_names.h>
#include <openssl/crypto.h>
#include <openssl/err.h>
#include <openssl/evp.h>

#include "store/base/ensure.hpp"
#include "store/base/text.hpp"

namespace headway::http {
namespace {

const unsigned char* octets(std::string_view text) {
  // OpenSSL takes a null key for no key at all.
  return reinterpret_cast<const unsigned char*>(text.empty() ? "" : text.begin());
}

unsigned char* octets_of(std::string& text) {
  return reinterpret_cast<unsigned char*>(text.data());
}

/// Setting one up takes as long as signing a few kilobytes, so each thread keeps its own.
class hmac {
public:
  explicit hmac(std::string digest) {
    const std::array options{OSSL_PARAM_construct_utf8_string(OSSL_MAC_PARAM_DIGEST, digest.data(), 0),
                             OSSL_PARAM_construct_end()};
    ensure(context_ && EVP_MAC_CTX_set_params(context_.get(), options.data()) == 1, "OpenSSL has the digest");
  }

  std::string operator()(std::string_view key, std::initializer_list<std::string_view> parts) {
    bool done = EVP_MAC_init(context_.get(), octets(key), key.size(), nullptr) == 1;
    for (const std::string_view part : parts)
      done = done && EVP_MAC_update(context_.get(), octets(part), part.size()) == 1;
    std::string out(EVP_MAX_MD_SIZE, '\0');
    std::size_t size = 0;
    ensure(done && EVP_MAC_final(context_.get(), octets_of(out), &size, out.size()) == 1, "OpenSSL has HMAC");
    out.resize(size);
    return out;
  }

private:
  static EVP_MAC* algorithm() {
    static EVP_MAC* const fetched = EVP_MAC_fetch(nullptr, "HMAC", nullptr);
    return fetched;
  }

  std::unique_ptr<EVP_MAC_CTX, decltype(&EVP_MAC_CTX_free)> context_{EVP_MAC_CTX_new(algorithm()),
                                                                     EVP_MAC_CTX_free};
};

}  // namespace

bool same_secret(std::string_view given, std::string_view secret) {
  const bool same_size = given.size() == secret.size();
  const int difference = CRYPTO_memcmp(octets(given), octets(same_size ? secret : given), given.size());
  return same_size && difference == 0;
}

std::string sha256(std::string_view bytes) {
  static EVP_MD* const algorithm = EVP_MD_fetch(nullptr, "SHA256", nullptr);
  std::string out(32, '\0');
  ensure(EVP_Digest(octets(bytes), bytes.size(), octets_of(out), nullptr, algorithm, nullptr) == 1,
         "OpenSSL has SHA-256");
  return out;
}

std::string hmac_sha256(std::string_view key, std::initializer_list<std::string_view> parts) {
  thread_local hmac sign{"SHA256"};
  return sign(key, parts);
}

std::string hmac_sha1(std::string_view key, std::initializer_list<std::string_view> parts) {
  return hmac{"SHA1"}(key, parts);
}

bool is_ed25519_signature(std::string_view signature, std::string_view public_key, std::string_view message) {
  const std::unique_ptr<EVP_PKEY, decltype(&EVP_PKEY_free)> key{
      EVP_PKEY_new_raw_public_key(EVP_PKEY_ED25519, nullptr, octets(public_key), public_key.size()),
      EVP_PKEY_free};
  const std::unique_ptr<EVP_MD_CTX, decltype(&EVP_MD_CTX_free)> context{EVP_MD_CTX_new(), EVP_MD_CTX_free};
  const bool valid = key && EVP_DigestVerifyInit(context.get(), nullptr, nullptr, nullptr, key.get()) == 1 &&
                     EVP_DigestVerify(context.get(), octets(signature), signature.size(), octets(message),
                                      message.size()) == 1;
  ERR_clear_error();
  return valid;
}

std::string to_base64(std::string_view bytes) {
  std::string out((bytes.size() + 2) / 3 * 4, '\0');
  EVP_EncodeBlock(octets_of(out), octets(bytes), static_cast<int>(bytes.size()));
  return out;
}

std::optional<std::string> from_base64(std::string_view text) {
  std::string padded{text.substr(0, text.find_last_not_of('=') + 1)};
  if (padded.find_first_of("= \t\r\n-") != std::string::npos || padded.size() % 4 == 1) return std::nullopt;
  const std::size_t size = padded.size() * 3 / 4;
  padded.append((4 - padded.size() % 4) % 4, '=');
  std::string out(padded.size(), '\0');
  if (EVP_DecodeBlock(octets_of(out), octets(padded), static_cast<int>(padded.size())) < 0)
    return std::nullopt;
  out.resize(size);
  return out;
}

std::string uuid_of(std::string_view text) {
  std::string id = to_hex(sha256(text).substr(0, 16));
  id[12] = '8';  // The version
  id[16] = 'a';  // and the variant.
  for (const std::size_t at : {20U, 16U, 12U, 8U}) id.insert(at, 1, '-');
  return id;
}

}  // namespace headway::http
