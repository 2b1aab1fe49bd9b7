#include "http/forges/github/app_key.hpp"

#include <algorithm>
#include <chrono>
#include <memory>

#include <boost/json/serialize.hpp>
#include <boost/json/value.hpp>
#include <openssl/err.h>
#include <openssl/pem.h>

#include "http/base/crypto.hpp"

namespace headway::http {
namespace {

template <class T>
using owned = std::unique_ptr<T, void (*)(T*)>;

std::string base64url(std::string_view bytes) {
  std::string text = to_base64(bytes);
  std::erase(text, '=');
  std::ranges::replace(text, '+', '-');
  std::ranges::replace(text, '/', '_');
  return text;
}

std::optional<std::string> rs256(std::string_view pem, std::string_view message) {
  const owned<BIO> text{BIO_new_mem_buf(pem.begin(), static_cast<int>(pem.size())), BIO_vfree};
  const auto no_passphrase = [](char*, int, int, void*) { return -1; };  // Or it would ask the terminal.
  const owned<EVP_PKEY> key{PEM_read_bio_PrivateKey(text.get(), nullptr, no_passphrase, nullptr),
                            EVP_PKEY_free};
  const owned<EVP_MD_CTX> context{EVP_MD_CTX_new(), EVP_MD_CTX_free};

  std::size_t size = key ? static_cast<std::size_t>(EVP_PKEY_get_size(key.get())) : 0;
  std::string signature(size, '\0');
  const bool done =
      key && EVP_PKEY_is_a(key.get(), "RSA") == 1 &&
      EVP_DigestSignInit(context.get(), nullptr, EVP_sha256(), nullptr, key.get()) == 1 &&
      EVP_DigestSign(context.get(), reinterpret_cast<unsigned char*>(signature.data()), &size,
                     reinterpret_cast<const unsigned char*>(message.begin()), message.size()) == 1;
  ERR_clear_error();
  return done ? std::optional{signature.substr(0, size)} : std::nullopt;
}

}  // namespace

std::optional<std::string> app_jwt(std::string_view app_id, std::string_view private_key, time_point now) {
  // GitHub allows ten minutes. The minute at each end is for a clock that differs from theirs.
  const auto second = std::chrono::floor<std::chrono::seconds>(now).time_since_epoch().count();
  const boost::json::object claims{{"iat", second - 60}, {"exp", second + 480}, {"iss", app_id}};
  const std::string token =
      base64url(R"({"alg":"RS256","typ":"JWT"})") + '.' + base64url(boost::json::serialize(claims));
  return rs256(private_key, token).transform([&token](const std::string& signature) {
    return token + '.' + base64url(signature);
  });
}

}  // namespace headway::http
