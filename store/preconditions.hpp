#pragma once

#include <map>
#include <optional>
#include <span>
#include <string>
#include <unordered_map>

#include "store/backend/backend.hpp"
#include "store/model/change.hpp"

namespace headway::store {

/// Judges the transactions of a group in turn, each against the store and those accepted before it.
class preconditions {
public:
  /// Reads all that the group depends on. Throws `failure`.
  preconditions(backend& store, std::span<const transaction> group);

  /// Why the transaction cannot go ahead, if it cannot.
  [[nodiscard]] std::optional<commit_result> conflict(const transaction& changes) const;
  void accept(const transaction& changes);

private:
  std::unordered_map<std::string, serial> stamps_;  ///< Zero for a lineage that is not stored.
  std::unordered_map<std::string, delivery_record> deliveries_;
  std::map<std::string, std::string> result_owners_;  ///< By their rows' keys, that of the lineage's row.
};

}  // namespace headway::store
