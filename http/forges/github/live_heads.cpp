#include "http/forges/github/live_heads.hpp"

#include <atomic>
#include <chrono>
#include <functional>
#include <memory>
#include <utility>

#include <boost/asio/co_spawn.hpp>
#include <boost/asio/detached.hpp>
#include <spdlog/spdlog.h>

#include "http/forges/github/pulls.hpp"

namespace headway::http::github {
namespace {

/// While GitHub is away, each claim would otherwise wait out the timeout.
constexpr std::chrono::seconds rest_after_fault{10};

struct head_checker {
  head_checker(const boost::asio::any_io_executor& executor, const source& from)
      : github{executor, *from.api} {}

  api github;
  std::atomic<time_point> resting_until;
};

/// Is answered by GitHub or by a stop, whichever is first.
class head_question {
public:
  head_question(reply<std::string> answer, const std::stop_token& stop)
      : answer_{std::move(answer)},
        on_stop_{stop, [this] { settle(refuse(refusal_code::unavailable, "the server is stopping")); }} {}

  void settle(result<std::string> head) {
    if (!settled_.test_and_set()) answer_(std::move(head));
  }

private:
  std::atomic_flag settled_;
  reply<std::string> answer_;
  std::stop_callback<std::function<void()>> on_stop_;
};

task<> look_up(std::shared_ptr<head_checker> checker, item_facts about, std::shared_ptr<head_question> asked,
               std::stop_token stop) {
  const auto live = co_await fetch_pull(checker->github, about.repository, *about.number, stop);
  if (live) {
    asked->settle(live->open ? live->head : "");
  } else if (!stop.stop_requested()) {
    if (live.error().cause == api_error::away) checker->resting_until = wall_time() + rest_after_fault;
    spdlog::warn("source {}: cannot verify the head of {}#{}, so nothing is superseded: {}", about.source,
                 about.repository, *about.number, live.error().detail);
    asked->settle(refuse(refusal_code::unavailable, live.error().detail));
  }
}

}  // namespace

std::map<std::string, head_lookup> head_lookups(const boost::asio::any_io_executor& executor,
                                                const std::vector<source>& sources,
                                                const std::stop_token& stop) {
  std::map<std::string, head_lookup> lookups;
  for (const source& from : sources) {
    if (!from.verify_head) continue;
    lookups[from.name] = [executor, stop, checker = std::make_shared<head_checker>(executor, from)](
                             const item& about, reply<std::string> answer) {
      if (!about.facts.number || !about.facts.event.starts_with("pull_request"))
        answer("");
      else if (wall_time() < checker->resting_until.load())
        answer(refuse(refusal_code::unavailable, "GitHub did not answer a moment ago"));
      else
        boost::asio::co_spawn(
            executor,
            look_up(checker, about.facts, std::make_shared<head_question>(std::move(answer), stop), stop),
            boost::asio::detached);
    };
  }
  return lookups;
}

}  // namespace headway::http::github
