#include "store/model/facts.hpp"

#include <utility>

namespace headway {

bool is_hash(std::string_view head) {
  return !head.empty() && head.find_first_not_of("0123456789abcdef") == std::string_view::npos;
}

bool is_zeros(std::string_view head) {
  return !head.empty() && head.find_first_not_of('0') == std::string_view::npos;
}

bool same_commit(std::string_view one, std::string_view other) {
  constexpr std::size_t sha1_digits = 40;
  constexpr std::size_t sha256_digits = 64;
  if (one.size() < other.size()) std::swap(one, other);
  if (!one.starts_with(other)) return false;
  return one.size() == other.size() ||
         (other.size() >= min_short_commit && (one.size() == sha1_digits || one.size() == sha256_digits) &&
          is_hash(one));
}

std::vector<std::string_view> spellings_of_head(std::string_view head) {
  std::vector<std::string_view> spellings{head};
  if (same_commit(head, head.substr(0, min_short_commit)))
    for (std::size_t size = min_short_commit; size < head.size(); ++size)
      spellings.push_back(head.substr(0, size));
  return spellings;
}

}  // namespace headway
