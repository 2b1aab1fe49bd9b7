#pragma once

#include <map>
#include <string>
#include <vector>

#include "http/forges/forge_api.hpp"
#include "http/metrics/recovery_board.hpp"
#include "http/recovery/queue_access.hpp"

namespace headway::http {

/// Compares the forge's pull requests with the lanes, and enqueues each push or close whose webhook never
/// came. It goes round the source's repositories page by page; one such round is a lap.
class reconciler {
public:
  /// The source has `head_reconciler` settings. The other two must outlive this.
  reconciler(source from, forge_api& forge, queue_access& queue);

  /// Goes on from the stored cursor until the lap ends, `max_pages` have been read, a rate limit holds for
  /// all or it is stopped. What goes wrong is logged, and tried again in the next lap. One pass at a time.
  task<pass_outcome> pass(time_point now, std::stop_token stop = {});

private:
  struct cursor {
    std::size_t repository = 0;
    std::string query;  ///< Empty for the first page.
  };

  /// What one lane should have of a pull request.
  struct expected_event {
    std::int64_t number = 0;
    bool open = false;
    lane_name lane;
    lineage_key key;
    std::string head;
    time_point updated;
    std::string delivery_id;
  };

  /// Enough of a page to check it again when the forge says that it has not changed.
  struct page {
    std::string etag;
    std::string next;
    std::vector<expected_event> events;
    std::uint64_t lap = 0;  ///< The last in which it was seen.
  };

  /// An event that its lane was found to lack.
  struct missed {
    std::pair<bool, std::string> state;  ///< Whether it is open, and its head.
    time_point since;
    std::string dealt_with;  ///< The delivery that was enqueued or reported, which is not done twice.
    std::uint64_t lap = 0;
  };

  task<> list_repositories(std::stop_token stop);
  task<api_result<page>> read_page(cursor at, time_point now, std::stop_token stop);
  task<api_result<void>> check(std::string repository, expected_event found, time_point now,
                               std::stop_token stop);
  task<api_result<void>> make_up_for(std::string repository, expected_event found, time_point now,
                                     std::stop_token stop);
  task<> try_again(item_ptr failed, time_point now);
  void note_trouble(std::string_view about, const std::string& detail);
  /// The next in the lap, or the next of another owner.
  [[nodiscard]] std::size_t after(std::size_t repository, bool passes_owner) const;
  void end_lap();
  cursor parse_cursor(std::string_view text) const;

  source source_;
  reconciler_settings settings_;
  forge_api& forge_;
  queue_access& queue_;
  std::vector<std::string> repositories_;  ///< Of this lap.
  pass_outcome outcome_;                   ///< Of this pass.
  std::string last_lap_error_;
  /// What a whole lap did not see is forgotten, so memory follows the pull requests that are in use.
  std::uint64_t lap_ = 0;
  std::map<std::pair<std::string, std::string>, page> pages_;
  std::map<std::pair<lane_name, lineage_key>, missed> missed_;
};

}  // namespace headway::http
