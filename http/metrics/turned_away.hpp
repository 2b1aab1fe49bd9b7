#pragma once

#include <atomic>
#include <list>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "store/model/facts.hpp"
#include "store/model/refusal.hpp"

namespace headway::http {

/// The latest webhooks that no lane took, without their bodies. Those that are alike share an entry, and
/// each sort has room of its own, so a stranger's flood displaces nothing else. Safe on any thread.
class turned_away {
public:
  static constexpr std::size_t max_refused = 80;
  static constexpr std::size_t max_astray = 20;  ///< Paths that name no source.
  static constexpr std::size_t max_ignored = 100;

  /// All but `first_at` and `count` are of the latest.
  struct entry {
    std::string source;  ///< Empty if the path named none.
    std::string code;    ///< A refusal's, or `ignored`.
    std::string detail;
    std::string path;
    item_facts facts;  ///< Of one that was ignored.
    time_point first_at;
    time_point at;
    std::int64_t count = 0;

    /// Of a wrong signature: when its source next had a right one.
    std::optional<time_point> verified_at;
    bool relapsed = false;  ///< Wrong ones came between right ones, as when one of several hooks is wrong.

    /// Whether somebody should still look into it.
    [[nodiscard]] bool warns(time_point now) const;
  };

  void note_refused(std::string source, const refusal& why, std::string_view path, time_point now);
  /// `by` goes on from "is ignored".
  void note_ignored(const item_facts& facts, std::string_view by, time_point now);
  void note_verified(std::string_view source, time_point now);

  /// The latest first.
  [[nodiscard]] std::vector<entry> read() const;

private:
  void note(std::list<entry>& among, std::size_t limit, entry added);

  mutable std::mutex mutex_;
  std::list<entry> refused_;
  std::list<entry> astray_;
  std::list<entry> ignored_;
  std::atomic<bool> awaits_verified_ = false;  ///< While it is false, a webhook takes no lock here.
};

}  // namespace headway::http
