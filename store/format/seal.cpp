#include "store/format/seal.hpp"

#include <cstdint>

#include <boost/endian/conversion.hpp>
#include <xxhash.h>

#include "store/backend/backend.hpp"

namespace headway::store {
namespace {

constexpr std::size_t checksum_size = sizeof(std::uint64_t);

std::uint64_t hash_of_key(std::string_view key) {
  // Seeded, so that a key does not cancel out content that equals it.
  return key.empty() ? 0 : XXH3_64bits_withSeed(key.data(), key.size(), 1);
}

std::uint64_t checksum_of(std::string_view key, std::string_view content) {
  return hash_of_key(key) ^ XXH3_64bits(content.data(), content.size());
}

std::uint64_t checksum_in(std::string_view value) {
  return boost::endian::load_big_u64(reinterpret_cast<const unsigned char*>(value.end() - checksum_size));
}

void set_checksum(std::string& value, std::uint64_t sum) {
  boost::endian::store_big_u64(reinterpret_cast<unsigned char*>(&value[value.size() - checksum_size]), sum);
}

}  // namespace

std::string seal(std::string_view key, std::string content) {
  const std::uint64_t sum = checksum_of(key, content);
  content.resize(content.size() + checksum_size);
  set_checksum(content, sum);
  return content;
}

bool is_sealed(std::string_view key, std::string_view value) {
  return value.size() >= checksum_size &&
         checksum_in(value) == checksum_of(key, value.substr(0, value.size() - checksum_size));
}

std::string_view unseal(std::string_view key, std::string_view value) {
  if (!is_sealed(key, value)) throw damaged{"its checksum does not match"};
  return value.substr(0, value.size() - checksum_size);
}

std::string with_key(std::string_view key, std::string value) {
  set_checksum(value, checksum_in(value) ^ hash_of_key(key));
  return value;
}

}  // namespace headway::store
