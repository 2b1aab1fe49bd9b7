#pragma once

#include <functional>
#include <map>
#include <mutex>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "store/view.hpp"

namespace headway::http {

/// Under which name each repository has its keys: the first that it was seen with. If another repository
/// has that already, its id is added, as in `acme/app~4200`. Safe on any thread.
///
/// The store has a row for each name that a repository has had, and all of them are in memory.
class repository_names {
public:
  using sighting = repository_sighting;
  using in_source = std::pair<std::string, std::string>;  ///< A source, and an id or a name in it.

  struct entry {
    std::string in_keys;
    std::optional<repository_name> unsaved;  ///< To be stored, and `saved`, before a key is used.
  };

  explicit repository_names(store::view stored);

  [[nodiscard]] entry enter(const sighting& seen);
  void saved(const sighting& seen);

  /// The keys that a text may mean: itself, and then itself with its repository's name in lower case and
  /// as each repository that has had that name is called in keys.
  [[nodiscard]] std::vector<lineage_key> spellings_of(const std::string& key) const;

  /// The first of those that one of the lanes has a lineage for, or else the text itself.
  [[nodiscard]] lineage_key find(store::view& stored, const std::vector<lane_name>& lanes,
                                 const std::string& key) const;

  /// In each source, the id of the repository that was the last to take this name, which is in lower case.
  [[nodiscard]] std::set<in_source> ids_named(std::string_view name) const;

  /// Repositories are forgotten in passes. Each begins here, and then looks at every lineage's key.
  void begin_pass();
  void note_use_in(const lineage_key& key);
  /// Gives `erase` the rows of those that neither this pass nor the one before has found in use. It is called
  /// under the lock, so that no later sighting is stored before them.
  void erase_unused(const std::function<void(store::transaction)>& erase);
  /// Once that has been committed.
  void forget_erased();

private:
  struct known_name {
    repository_name row;
    bool saved = false;
  };

  void add(const known_name& known);
  [[nodiscard]] bool is_unused(const known_name& known) const;

  mutable std::mutex mutex_;
  std::map<sighting, known_name> sightings_;
  std::map<in_source, std::string> by_id_;
  std::map<in_source, std::map<std::int64_t, std::string, std::greater<>>> by_name_;  ///< The latest first.
  std::int64_t last_order_ = 0;
  std::map<std::string, std::int64_t, std::less<>> used_in_;  ///< The latest pass, by the name in keys.
  std::int64_t pass_ = 0;
};

}  // namespace headway::http
