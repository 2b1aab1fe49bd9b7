#include "store/format/seal.hpp"

#include <algorithm>
#include <array>
#include <bit>

#include <xxhash.h>

#include "store/backend.hpp"

namespace headway::store {
namespace {

using checksum = std::array<char, sizeof(XXH64_canonical_t)>;

checksum checksum_of(std::string_view key, std::string_view content) {
  XXH64_canonical_t sum;
  const XXH64_hash_t seed = XXH3_64bits(key.data(), key.size());
  XXH64_canonicalFromHash(&sum, XXH3_64bits_withSeed(content.data(), content.size(), seed));
  return std::bit_cast<checksum>(sum);
}

}  // namespace

std::string seal(std::string_view key, std::string content) {
  const checksum sum = checksum_of(key, content);
  content.append(sum.begin(), sum.end());
  return content;
}

std::string_view unseal(std::string_view key, std::string_view value) {
  if (value.size() < sizeof(checksum)) throw damaged{"it is too short to have a checksum"};
  const std::string_view content = value.substr(0, value.size() - sizeof(checksum));
  if (!std::ranges::equal(checksum_of(key, content), value.substr(content.size())))
    throw damaged{"its checksum does not match"};
  return content;
}

}  // namespace headway::store
