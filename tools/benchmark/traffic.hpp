// What the benchmark sends. It is seeded, and cheap to make, since the sender shares the cores.
#pragma once

#include <cstdint>
#include <memory>
#include <random>
#include <string>
#include <string_view>
#include <vector>

#include <openssl/types.h>

namespace headway::benchmark {

inline constexpr std::string_view shared_secret = "benchmark-secret-0123456789";

enum class payload_kind {
  webhook,  ///< A signed `pull_request` event of 24 KB.
  item,     ///< 1 KB, for the API.
};

struct message {
  std::string delivery_id;
  std::string key;
  std::string body;
  std::string signature;  ///< Of a webhook.
};

class traffic {
public:
  /// Each message is newer than those before it, and about one of `keys` pull requests, taken at
  /// random. With no keys, each is about a new one.
  traffic(payload_kind kind, std::int64_t keys, std::uint64_t seed);

  payload_kind kind() const { return kind_; }

  /// Valid until the next call.
  const message& next();

private:
  /// The bulk of a body, and its signature so far. What differs between messages comes last.
  struct opening {
    std::string text;
    std::shared_ptr<EVP_MAC_CTX> signed_so_far;
  };

  std::string hex(std::size_t digits);
  std::string prose(std::size_t size);
  std::string user(const std::string& login);
  std::string repository(const std::string& owner);
  std::string webhook_opening();

  payload_kind kind_;
  std::int64_t keys_;
  std::mt19937_64 random_;
  std::vector<opening> openings_;
  std::int64_t sent_ = 0;
  message current_;
};

}  // namespace headway::benchmark
