#include "store/format/keys.hpp"

#include <array>

#include <boost/endian/conversion.hpp>
#include <openssl/sha.h>

namespace headway::store {
namespace {

constexpr std::size_t number_size = 8;
constexpr std::uint64_t sign_bit = std::uint64_t{1} << 63U;

/// Two such parts, a searchable one and a few numbers fit `max_key_size`.
constexpr std::size_t max_plain_text = 160;
constexpr char digest_follows = '\xff';

}  // namespace

void append_part(std::string& key, std::int64_t number) {
  std::array<unsigned char, number_size> bytes{};
  boost::endian::store_big_u64(bytes.data(), static_cast<std::uint64_t>(number) ^ sign_bit);
  key.append(reinterpret_cast<const char*>(bytes.data()), bytes.size());
}

void append_part(std::string& key, std::string_view text) {
  if (text.size() <= max_plain_text) {
    key += static_cast<char>(text.size());
    key += text;
    return;
  }
  // Senders choose keys, so the digest must be one for which they cannot find a collision.
  std::array<unsigned char, SHA256_DIGEST_LENGTH> digest{};
  SHA256(reinterpret_cast<const unsigned char*>(text.data()), text.size(), digest.data());
  key += digest_follows;
  key.append(reinterpret_cast<const char*>(digest.data()), digest.size());
}

void append_part(std::string& key, searchable part) {
  key += part.text.substr(0, searchable::max_size);
  key += '\0';
}

void append_part(std::string& key, time_point time) {
  append_part(key, time.time_since_epoch().count());
}

void append_part(std::string& key, const review_tuple& tuple) {
  append_part(key, tuple.lease_revision);
  append_part(key, tuple.claim_generation);
}

std::string delivery_key(std::string_view delivery_id, std::string_view source, const lane_name& lane) {
  return source.empty() ? key_of(delivery_id, false, lane) : key_of(delivery_id, true, source, lane);
}

std::string source_wide_delivery_key(std::string_view delivery_id, std::string_view source) {
  return key_of(delivery_id, true, source);
}

key_range under(std::string prefix, std::size_t limit) {
  std::string end = prefix;
  while (end.ends_with('\xff')) end.pop_back();
  if (!end.empty()) ++end.back();
  return {.from = std::move(prefix), .to = std::move(end), .limit = limit};
}

std::string take_text(std::string_view& key) {
  if (key.empty()) return {};
  const bool hashed = key.front() == digest_follows;
  const std::string_view part =
      key.substr(1, hashed ? SHA256_DIGEST_LENGTH : static_cast<unsigned char>(key.front()));
  key.remove_prefix(1 + part.size());
  return hashed ? "" : std::string{part};
}

item_id id_ending(std::string_view key) {
  if (key.size() < number_size) throw damaged{"its key is too short"};
  const auto* bytes = reinterpret_cast<const unsigned char*>(key.end() - number_size);
  return {static_cast<serial>(boost::endian::load_big_u64(bytes) ^ sign_bit)};
}

}  // namespace headway::store
