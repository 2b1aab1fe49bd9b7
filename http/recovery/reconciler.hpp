#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "http/forges/forge_api.hpp"
#include "http/metrics/recovery_board.hpp"
#include "http/recovery/command_finder.hpp"
#include "http/recovery/pacing.hpp"
#include "http/recovery/push_finder.hpp"
#include "http/recovery/queue_access.hpp"

namespace headway::http {

/// Compares the forge's pull requests with the lanes, and enqueues each push or close whose webhook never
/// came. It goes round the source's repositories page by page; one such round is a lap.
///
/// Under `poll` it reads only the pages that may have changed, and looks for the jobs' commands and pushes
/// too.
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
    std::string base;
    time_point updated;
    std::string delivery_id;
    std::optional<time_point> told_at;  ///< As its lane last said.
  };

  /// Enough of a page to check it again when the forge says that it has not changed.
  struct page {
    std::string etag;
    std::string next;
    std::vector<expected_event> events;
    std::string name;                  ///< Its repository's, as its pull requests have it.
    std::optional<time_point> newest;  ///< Of its pull requests' updates.
    std::optional<time_point> oldest;
    bool unchanged = false;
    std::uint64_t lap = 0;  ///< The last in which it was seen.
  };

  struct repository_memory {
    std::map<std::string, page> pages;  ///< By query.
    time_point forge_time;              ///< Of the last reply.
    /// Every update before this has been dealt with. Nothing if the last walk through the pages met a fault.
    std::optional<time_point> covered_until;
    bool troubled = false;  ///< This walk has.
    time_point walked_whole_at;
    command_finder commands;
    push_finder pushes;
  };

  /// An event that its lane was found to lack.
  struct missed {
    std::pair<bool, std::string> state;  ///< Whether it is open, and its head.
    time_point since;
    std::string dealt_with;  ///< The delivery that was enqueued or reported, which is not done twice.
    std::uint64_t lap = 0;
  };

  task<> list_repositories(std::stop_token stop);
  /// Moves the cursor as far as one pass goes, and says whether the lap has ended.
  task<bool> go_round(cursor& at, time_point now, std::stop_token stop);
  /// Deals with one page. Gives the query of the next one if that is needed, and nothing under a rate limit.
  task<std::optional<std::string>> step(cursor at, time_point now, std::stop_token stop);
  task<api_result<page>> read_page(cursor at, time_point now, std::stop_token stop);
  [[nodiscard]] bool ends_walk(repository_memory& known, const page& read, time_point now) const;
  task<api_result<void>> look_for_jobs(std::string repository, time_point now, std::stop_token stop);
  task<api_result<void>> check_all(std::string repository, const page& read, time_point now,
                                   std::stop_token stop);
  task<api_result<void>> check(std::string repository, expected_event found, time_point now,
                               std::stop_token stop);
  task<api_result<void>> make_up_for(std::string repository, expected_event found, time_point now,
                                     std::stop_token stop);
  task<> try_again(item_ptr failed, time_point now);
  void note_trouble(std::string_view about, const std::string& detail);
  /// The next in the lap, or the next of another owner.
  [[nodiscard]] std::size_t after(std::size_t repository, bool passes_owner) const;
  void end_lap(time_point now);
  cursor parse_cursor(std::string_view text) const;

  source source_;
  reconciler_settings settings_;
  forge_api& forge_;
  queue_access& queue_;
  std::vector<std::string> repositories_;  ///< Of this lap.
  pass_outcome outcome_;                   ///< Of this pass.
  std::string last_lap_error_;
  std::set<std::string> troubles_;  ///< Of this lap. One that the last lap had too is not logged again.
  std::set<std::string> last_lap_troubles_;
  pacing pace_;
  /// What a whole lap did not see is forgotten, so memory follows the pull requests that are in use.
  std::uint64_t lap_ = 1;
  std::map<std::string, repository_memory> memories_;
  std::map<std::pair<lane_name, lineage_key>, missed> missed_;
};

}  // namespace headway::http
