#pragma once

#include <map>
#include <mutex>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "store/view.hpp"

namespace headway::http {

/// Under which name each repository has its keys: the first that it was seen with. If another repository
/// has that already, its id is added, as in `acme/app~4200`. Safe on any thread.
///
/// It is kept as notes, one for each name that a repository has had, and all of it is in memory.
class repository_names {
public:
  /// A repository under one of its names, which is in lower case.
  struct sighting {
    std::string source;
    std::string id;  ///< May be empty.
    std::string name;

    friend auto operator<=>(const sighting&, const sighting&) = default;
  };

  struct entry {
    std::string in_keys;
    std::optional<store::note_change> unsaved;  ///< To be stored, and `saved`, before a key is used.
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

private:
  using in_source = std::pair<std::string, std::string>;

  struct known_name {
    std::int64_t order = 0;
    bool saved = false;
  };

  void add(const sighting& seen, const std::string& in_keys, known_name as);

  mutable std::mutex mutex_;
  std::map<sighting, known_name> sightings_;
  std::map<in_source, std::string> by_id_;
  std::map<in_source, std::map<std::int64_t, std::string, std::greater<>>> by_name_;  ///< The latest first.
  std::int64_t last_order_ = 0;
};

}  // namespace headway::http
