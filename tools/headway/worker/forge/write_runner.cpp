#include "tools/headway/worker/forge/write_runner.hpp"

#include "actors/rules/status/writes.hpp"
#include "tools/headway/worker/loop/last_wait.hpp"

namespace headway::worker {
namespace {

constexpr int writes_at_once = 8;
/// How long a write that is cut short waits for its answer, so that its fate is known.
constexpr duration answer_grace = std::chrono::seconds{2};
/// How many items of a key are looked at for a write that got no answer.
constexpr std::size_t items_in_doubt = 16;

/// Holding a group that an operator has chosen would hold up other repositories.
bool is_in_repositorys_group(const item& x) {
  return !x.claimed_in.empty() && x.claimed_in.ends_with(rules::repository_group("", x.facts.repository));
}

}  // namespace

demand write_runner::wants() {
  show_trouble();
  return {.concurrency = writes_at_once};
}

duration write_runner::grace() const {
  return answer_grace;
}

task<reports> write_runner::run(const assignment& work) {
  const http::json_view& claimed = work.items.front();
  const auto executor = co_await boost::asio::this_coro::executor;
  const last_wait for_answer{executor, work, answer_grace};
  queued_write asked{
      .payload = claimed.at("/payload").value(), .abandoned = for_answer.over(), .printed = work.printed};
  const engine& queue = access_->queue.queue();
  const auto look = [&](store::view& stored) {
    asked.leased = stored.find_item(parse_item_id(claimed.text_at("/id")).value());
    if (!asked.leased) return false;
    const store::item_page latest =
        stored.list({.lanes = std::vector{lane_}, .key = asked.leased->key, .limit = items_in_doubt});
    asked.doubt = http::doubt_about(*asked.leased, latest.items, queue.now());
    return true;
  };
  if (!from_store(co_await access_->queue.read(look))) co_return reports(1);

  report said = co_await write(asked);
  if (said.result == outcome::release && is_in_repositorys_group(*asked.leased))
    said.hold = hold_scope::group;
  if (said.result == outcome::completed && asked.doubt)
    said = {.result = outcome::release,
            .error = "it is written, and will be looked at again, since an earlier write got no answer",
            .retry_in = std::max(duration{1}, std::chrono::ceil<duration>(asked.doubt->until - queue.now()))};
  show_trouble();
  co_return reports(1, said);
}

void write_runner::show_trouble() {
  access_->queue.outages().set_trouble(lane_, setbacks_.worst());
}

}  // namespace headway::worker
