#include "http/recovery/watch.hpp"

#include <list>

#include "http/base/pause.hpp"
#include "http/forges/provider.hpp"
#include "http/recovery/deliveries.hpp"
#include "http/recovery/reconciler.hpp"

namespace headway::http {
namespace {

task<> reconcile_heads(const async_engine* queue, source from, std::shared_ptr<forge_api> forge,
                       std::stop_token stop) {
  const std::unique_ptr<queue_access> access = access_to(*queue, from.name);
  reconciler heads{from, *forge, *access};
  while (!stop.stop_requested()) {
    const instant began = from_now();
    pass_outcome outcome = co_await heads.pass(queue->queue().now(), stop);
    outcome.took = std::chrono::ceil<duration>(from_now() - began);
    if (!stop.stop_requested()) queue->recovery().note(from.name, recovery_kind::heads, outcome, wall_time());
    duration rest = from.head_reconciler->interval;
    if (outcome.slowed_until && !forge->limits_owners_apart())
      rest = std::max(rest, std::chrono::ceil<duration>(*outcome.slowed_until - queue->queue().now()));
    co_await pause_until(from_now(rest), stop);
  }
}

task<> recover_deliveries(const async_engine* queue, source from, std::shared_ptr<forge_api> forge,
                          std::stop_token stop) {
  // After its retention a lane no longer knows that it has had a delivery.
  for (const lane_name& lane : from.all_lanes())
    from.recovery->lookback = std::min(from.recovery->lookback, queue->queue().find_lane(lane)->retention);
  const std::unique_ptr<queue_access> access = access_to(*queue, from.name);
  std::list<delivery_recovery> hooks;
  for (const std::string& hook : from.recovery->hooks) hooks.emplace_back(from, hook, *forge, *access);
  while (!stop.stop_requested()) {
    pass_outcome all;
    for (delivery_recovery& hook : hooks) {
      pass_outcome own = co_await hook.pass(queue->queue().now(), stop);
      all.recovered += own.recovered;
      all.unrecoverable += own.unrecoverable;
      if (!own.error.empty()) all.error = std::move(own.error);
    }
    if (!stop.stop_requested())
      queue->recovery().note(from.name, recovery_kind::deliveries, all, wall_time());
    co_await pause_until(from_now(from.recovery->interval), stop);
  }
}

}  // namespace

const forge_watch::connection& forge_watch::connection_of(const source& from) {
  connection& known = connections_[from.name];
  if (known.provider != from.provider || known.settings != from.api) {
    known = {from.provider, *from.api, provider_named(from.provider).api->connect(executor_, *from.api)};
    known.asker = std::make_shared<forge_asker>(executor_, known.forge, end_lookups_.get_token());
  }
  return known;
}

std::map<std::string, forge_lookup> forge_watch::lookups(const std::vector<source>& sources) {
  std::map<std::string, forge_lookup> all;
  for (const source& from : sources) {
    if (from.api) all[from.name] = connection_of(from).asker->lookup_for(from);
    if (from.trusted.empty()) continue;
    // An account may have been listed, or taken off the list, since its item arrived.
    auto& is_writer = all[from.name].is_writer;
    is_writer = [trusted = from.trusted, by_api = is_writer](const item& about, const account& who,
                                                             reply<bool> answer) {
      if (const bool listed = is_among(who, trusted); listed || !by_api)
        answer(listed);
      else
        by_api(about, who, std::move(answer));
    };
  }
  return all;
}

std::map<std::string, std::function<std::string()>> forge_watch::refusals_about_writers(
    const std::vector<source>& sources) {
  std::map<std::string, std::function<std::string()>> all;
  for (const source& from : sources)
    if (from.api)
      all[from.name] = std::bind_front(&forge_asker::refusal_about_writers, connection_of(from).asker);
  return all;
}

std::shared_ptr<forge_writer> forge_watch::writer_of(const source& from) {
  if (!from.api) return nullptr;
  const std::shared_ptr<forge_api>& forge = connection_of(from).forge;
  return {forge, &forge->writer()};
}

void forge_watch::start(const async_engine& queue, const std::vector<source>& sources) {
  chores_.request_stop();
  recovery_board::listing listed;
  for (const source& from : sources) {
    if (from.head_reconciler) listed.try_emplace({from.name, recovery_kind::heads});
    if (from.recovery) listed.try_emplace({from.name, recovery_kind::deliveries});
  }
  queue.recovery().keep(std::move(listed));
  for (const source& from : sources) {
    if (from.head_reconciler)
      chores_.start(std::bind_front(reconcile_heads, &queue, from, connection_of(from).forge));
    if (from.recovery)
      chores_.start(std::bind_front(recover_deliveries, &queue, from, connection_of(from).forge));
  }
}

task<> forge_watch::stop() {
  end_lookups_.request_stop();
  return chores_.stop();
}

}  // namespace headway::http
