#include "http/engine/forgetting.hpp"

#include "http/base/pause.hpp"
#include "store/base/log.hpp"

namespace headway::http {
namespace {

constexpr duration forgetting_interval = std::chrono::hours{1};
constexpr std::size_t lineages_per_read = 1000;

}  // namespace

task<result<void>> forget_unused_repositories(const async_engine& api, std::stop_token stop) {
  repository_names& names = api.names();
  names.begin_pass();
  for (const lane_policy* lane : api.queue().lanes())
    for (std::optional<std::string> from = ""; from;) {
      const auto next = co_await api.read([&](store::view& stored) {
        auto [found, rest] = stored.lineages(lane->name, *from, lineages_per_read);
        for (const auto& [key, record] : found) names.note_use_in(key);
        return rest;
      });
      if (!next) co_return std::unexpected{next.error()};
      if (stop.stop_requested()) co_return result<void>{};
      from = *next;
    }
  const result<void> erased = co_await ask<void>([&](const reply<void>& done) {
    names.erase_unused([&](store::transaction rows) { api.queue().save(std::move(rows), done); });
  });
  if (erased) names.forget_erased();
  co_return erased;
}

task<> keep_forgetting(const async_engine& api, std::stop_token stop) {
  for (;;) {
    co_await pause_until(from_now(forgetting_interval), stop);
    if (stop.stop_requested()) co_return;
    if (const result<void> done = co_await forget_unused_repositories(api, stop); !done)
      spdlog::debug("cannot forget unused repositories: {}", done.error().detail);
  }
}

}  // namespace headway::http
