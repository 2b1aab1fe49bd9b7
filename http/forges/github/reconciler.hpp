#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <stop_token>
#include <string>
#include <utility>
#include <vector>

#include "http/forges/github/api.hpp"
#include "http/webhooks/receive.hpp"

namespace headway::http::github {

/// What the head reconciler needs of the engine.
class queue_access {
public:
  virtual ~queue_access() = default;

  /// Spells its key as `enqueue` would.
  virtual void follow_repository(delivery&) {}
  /// Or a rule of the lane has ignored it.
  virtual task<result<bool>> is_current(lane_name lane, lineage_key key, std::string head) = 0;
  virtual task<result<void>> enqueue(delivery made) = 0;
  /// Empty if none has been stored.
  virtual task<std::string> load_cursor() = 0;
  virtual task<> store_cursor(std::string cursor) = 0;
};

/// Finds the heads of open pull requests whose webhooks never came, and enqueues a `synchronize` for
/// each. It goes round the source's repositories page by page; one such round is a lap.
class reconciler {
public:
  /// The source has `head_reconciler` settings. The other two must outlive this.
  reconciler(source from, api& github, queue_access& queue);

  /// Goes on from the stored cursor until the lap ends, `max_pages` have been read, a rate limit holds or
  /// it is stopped. What goes wrong is logged, and tried again in the next lap. One pass at a time.
  task<> pass(time_point now, std::stop_token stop = {});

private:
  struct cursor {
    std::size_t repository = 0;
    std::string query;  ///< Empty for the first page.
  };

  struct open_head {
    std::int64_t number = 0;
    lane_name lane;
    lineage_key key;
    std::string head;
    time_point updated;
    std::string delivery_id;
  };

  /// Enough of a page to check it again when GitHub says that it has not changed.
  struct page {
    std::string etag;
    std::string next;
    std::vector<open_head> heads;
    std::uint64_t lap = 0;  ///< The last in which it was seen.
  };

  /// A head that was found not to be current.
  struct missed {
    std::string head;
    time_point since;
    std::string dealt_with;  ///< The delivery that was enqueued or reported, which is not done twice.
    std::uint64_t lap = 0;
  };

  task<api_result<page>> read_page(cursor at, time_point now, std::stop_token stop);
  task<api_result<void>> check(std::string repository, open_head found, time_point now, std::stop_token stop);
  void end_lap();
  cursor parse_cursor(std::string_view text) const;

  source source_;
  reconciler_settings settings_;
  api& github_;
  queue_access& queue_;
  std::uint64_t lap_ =
      0;  ///< What a whole lap did not see is forgotten, so memory follows open pull requests.
  std::map<std::pair<std::size_t, std::string>, page> pages_;
  std::map<std::pair<lane_name, lineage_key>, missed> missed_;
};

}  // namespace headway::http::github
