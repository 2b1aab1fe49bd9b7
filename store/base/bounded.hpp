#pragma once

#include <cstddef>
#include <type_traits>
#include <utility>
#include <vector>

namespace headway {

/// Appends to a list that keeps only its latest `limit` entries.
template <class T>
void append_within(std::size_t limit, std::vector<T>& list, std::type_identity_t<T> latest) {
  list.push_back(std::move(latest));
  if (list.size() > limit) list.erase(list.begin(), list.end() - static_cast<std::ptrdiff_t>(limit));
}

}  // namespace headway
