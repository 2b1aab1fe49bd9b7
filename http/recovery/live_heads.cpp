#include "http/recovery/live_heads.hpp"

#include <atomic>

#include <boost/asio/co_spawn.hpp>
#include <boost/asio/detached.hpp>
#include <boost/asio/strand.hpp>

#include "http/forges/provider.hpp"
#include "store/base/log.hpp"

namespace headway::http {
namespace {

/// While the forge is away, each claim would otherwise wait out the timeout.
constexpr std::chrono::seconds rest_after_fault{10};

struct head_checker {
  std::shared_ptr<forge_api> forge;
  std::atomic<time_point> resting_until;
};

/// Is answered by the forge or by a stop, whichever is first.
class head_question {
public:
  head_question(reply<live_pull> answer, const std::stop_token& stop)
      : answer_{std::move(answer)},
        on_stop_{stop, [this] { settle(refuse(refusal_code::unavailable, "the server is stopping")); }} {}

  void settle(result<live_pull> head) {
    if (!settled_.test_and_set()) answer_(std::move(head));
  }

private:
  std::atomic_flag settled_;
  reply<live_pull> answer_;
  std::stop_callback<std::function<void()>> on_stop_;
};

task<> look_up(std::shared_ptr<head_checker> checker, item_facts about, std::shared_ptr<head_question> asked,
               std::stop_token stop) {
  const auto live = co_await checker->forge->pull(about.repository, *about.number, stop);
  if (live) {
    asked->settle(live_pull{live->open ? live->head : "", live->updated});
  } else if (!stop.stop_requested()) {
    if (live.error().cause == api_error::away) checker->resting_until = wall_time() + rest_after_fault;
    spdlog::warn("source {}: cannot verify the head of {}#{}, so nothing is superseded: {}", about.source,
                 about.repository, *about.number, live.error().detail);
    asked->settle(refuse(refusal_code::unavailable, live.error().detail));
  }
}

}  // namespace

head_lookup live_heads(boost::asio::any_io_executor executor, const source& from,
                       std::shared_ptr<forge_api> forge, std::stop_token stop) {
  return [executor = std::move(executor), stop = std::move(stop),
          event = provider_named(from.provider).api->pull_event,
          checker = std::make_shared<head_checker>(std::move(forge))](const item& about,
                                                                      reply<live_pull> answer) {
    if (!about.facts.number || !about.facts.event.starts_with(event))
      answer(live_pull{});
    else if (wall_time() < checker->resting_until.load())
      answer(refuse(refusal_code::unavailable, "the forge did not answer a moment ago"));
    else
      boost::asio::co_spawn(
          boost::asio::make_strand(executor),
          look_up(checker, about.facts, std::make_shared<head_question>(std::move(answer), stop), stop),
          boost::asio::detached);
  };
}

}  // namespace headway::http
