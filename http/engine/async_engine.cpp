#include "http/engine/async_engine.hpp"

#include <algorithm>
#include <iterator>

namespace headway::http {
namespace {

/// Mailboxes have no bound, so a large request is fed to them in waves of this size.
constexpr std::size_t max_wave = 512;

}  // namespace

task<result<rules::answer>> async_engine::submit(lane_name lane, std::optional<lineage_key> key,
                                                 rules::command asked) const {
  return ask<rules::answer>([this, lane = std::move(lane), key = std::move(key),
                             asked = std::move(asked)](reply<rules::answer> answer) mutable {
    queue_.submit(lane, std::move(key), std::move(asked), std::move(answer));
  });
}

task<std::vector<result<rules::answer>>> async_engine::submit_all(lane_name lane,
                                                                  std::vector<keyed_command> commands) const {
  using answers = std::vector<result<rules::answer>>;
  answers all;
  while (all.size() < commands.size()) {
    const auto wave =
        std::span{commands}.subspan(all.size(), std::min(max_wave, commands.size() - all.size()));
    result<answers> answered = co_await ask<answers>([&](const reply<answers>& done) {
      auto replies = fan_in<rules::answer>(wave.size(), [done](answers each) { done(std::move(each)); });
      for (std::size_t n = 0; n < replies.size(); ++n)
        queue_.submit(lane, std::move(wave[n].first), std::move(wave[n].second), std::move(replies[n]));
    });
    std::ranges::move(answered.value(), std::back_inserter(all));
  }
  co_return all;
}

task<result<void>> async_engine::save(store::transaction changes) const {
  return ask<void>([this, changes = std::move(changes)](reply<void> answer) mutable {
    queue_.save(std::move(changes), std::move(answer));
  });
}

}  // namespace headway::http
