#include <fmt/format.h>

#include "http/page/status.hpp"
#include "tools/headway/worker/forge/write_runner.hpp"

namespace headway::worker {
namespace {

constexpr std::size_t max_remembered_statuses = 10'000;

class status_runner final : public write_runner {
public:
  using write_runner::write_runner;

private:
  task<report> write(queued_write& asked) override {
    report said;
    const std::optional<http::status_order> order = http::read_status_order(asked.payload);
    const auto from = order ? access().sources.find(order->source) : access().sources.end();
    if (from == access().sources.end() || !from->second.forge) {
      said = {outcome::failed, order ? fmt::format("there is no source {} with an api", order->source)
                                     : "its payload names no status"};
      co_return said;
    }
    http::forge_writer& forge = *from->second.forge;
    const write_place at{order->source, order->repository, forge.rules().for_statuses};
    if (auto wait = troubles().reason_to_wait(at)) co_return *wait;

    const auto look = [&](store::view& stored) { return http::present_testimony(stored, *order); };
    const rules::testimony deciding = from_store(co_await access().queue.read(look));
    const lane_policy* const of = access().queue.queue().find_lane(order->lane);
    const http::commit_check wanted =
        http::check_for(*order, deciding, of && of->replies_to, access().console_url);

    const auto earlier = shown_.extract(asked.leased->key);
    const bool as_it_was = earlier && earlier.mapped() == wanted && !asked.doubt && !asked.leased->asked_for;
    if (!as_it_was) {
      const http::repository_ref in{order->repository, order->repository_id};
      const http::api_result<void> written = co_await http::show_status(forge, in, wanted, asked.abandoned);
      if (!written) co_return troubles().note_failure(at, written.error());
      troubles().note_success(at);
    }
    if (shown_.size() >= max_remembered_statuses) shown_.clear();
    if (!asked.doubt) shown_[asked.leased->key] = wanted;
    asked.printed->add(
        fmt::format("{} {}: {}\n", wanted.name, as_it_was ? "still shows" : "shows", wanted.description));
    co_return said;
  }

  std::map<lineage_key, http::commit_check> shown_;  ///< What the forge is known to have.
};

}  // namespace

std::unique_ptr<runner> make_status_runner(std::shared_ptr<const page_access> access) {
  return std::make_unique<status_runner>(std::move(access), status_lane());
}

}  // namespace headway::worker
