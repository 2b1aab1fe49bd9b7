#include "http/github/live_heads.hpp"

#include <atomic>
#include <chrono>
#include <memory>

#include <boost/asio/co_spawn.hpp>
#include <boost/asio/detached.hpp>
#include <spdlog/spdlog.h>

#include "http/github/pulls.hpp"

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

task<> look_up(std::shared_ptr<head_checker> checker, item_facts about, reply<std::string> answer) {
  const auto live = co_await fetch_pull(checker->github, about.repository, *about.number);
  if (live) {
    answer(live->open ? live->head : "");
    co_return;
  }
  if (live.error().cause != api_error::unusable) checker->resting_until = wall_time() + rest_after_fault;
  spdlog::warn("source {}: cannot verify the head of {}#{}, so nothing is superseded: {}", about.source,
               about.repository, *about.number, live.error().detail);
  answer(refuse(refusal_code::unavailable, live.error().detail));
}

}  // namespace

std::map<std::string, head_lookup> head_lookups(const boost::asio::any_io_executor& executor,
                                                const std::vector<source>& sources) {
  std::map<std::string, head_lookup> lookups;
  for (const source& from : sources) {
    if (!from.verify_head) continue;
    lookups[from.name] = [executor, checker = std::make_shared<head_checker>(executor, from)](
                             const item& about, reply<std::string> answer) {
      if (!about.facts.number || !about.facts.event.starts_with("pull_request"))
        answer("");
      else if (wall_time() < checker->resting_until.load())
        answer(refuse(refusal_code::unavailable, "GitHub did not answer a moment ago"));
      else
        boost::asio::co_spawn(executor, look_up(checker, about.facts, std::move(answer)),
                              boost::asio::detached);
    };
  }
  return lookups;
}

}  // namespace headway::http::github
