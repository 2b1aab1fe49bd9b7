#include "http/forges/github/reconcile_loop.hpp"

#include <exception>
#include <memory>

#include <boost/asio/co_spawn.hpp>
#include <boost/asio/strand.hpp>
#include <spdlog/spdlog.h>

#include "http/api/coverage.hpp"
#include "http/forges/github/reconciler.hpp"
#include "http/webhooks/inbox.hpp"
#include "http/wire/pause.hpp"

namespace headway::http::github {
namespace {

namespace asio = boost::asio;

class engine_access final : public queue_access {
public:
  engine_access(const async_engine& queue, const source& from)
      : queue_{queue}, note_{"head_reconciler:" + from.name} {}

  void follow_repository(delivery& made) override { http::follow_repository(queue_.names(), made); }

  task<result<bool>> is_current(lane_name lane, lineage_key key, std::string head) override {
    const auto found =
        co_await coverage_of(queue_, *queue_.queue().find_lane(lane), std::move(key), std::move(head));
    if (!found) co_return std::unexpected{found.error()};
    co_return found->current || found->ignored;
  }

  task<result<void>> enqueue(delivery made) override {
    std::vector alone{std::move(made)};
    const auto decided = co_await http::enqueue(queue_, std::move(alone));
    if (!decided) co_return std::unexpected{decided.error()};
    co_return result<void>{};
  }

  task<std::string> load_cursor() override {
    const auto found =
        co_await queue_.read([&](store::view& stored) { return stored.find_note(note_).value_or(""); });
    co_return found.value_or("");
  }

  task<> store_cursor(std::string cursor) override {
    store::note_change note{note_, std::move(cursor)};
    const auto saved = co_await queue_.save_note(std::move(note));
    if (!saved) spdlog::warn("cannot store the head reconciler's cursor: {}", saved.error().detail);
  }

private:
  const async_engine& queue_;
  std::string note_;
};

task<> reconcile_heads(const async_engine& queue, source from) {
  const asio::any_io_executor strand = co_await asio::this_coro::executor;
  const std::stop_token closing = queue.closing();
  api github{strand, *from.api};
  engine_access access{queue, from};
  reconciler heads{from, github, access};

  while (!closing.stop_requested()) {
    try {
      co_await heads.pass(queue.queue().now(), closing);
    } catch (const std::exception& error) {
      spdlog::error("source {}: the head reconciler's pass failed: {}", from.name, error.what());
    }
    co_await pause_until(from_now(from.head_reconciler->interval), closing);
  }
}

}  // namespace

reconcile_loop::reconcile_loop(const asio::any_io_executor& executor, const async_engine& queue,
                               const std::vector<source>& sources) {
  for (const source& from : sources)
    if (from.head_reconciler)
      asio::co_spawn(asio::make_strand(executor), reconcile_heads(queue, from),
                     [ended = ended_.emplace_back()](const std::exception_ptr&) { ended.request_stop(); });
}

task<> reconcile_loop::ended() const {
  for (const std::stop_source& each : ended_) co_await pause_until(never, each.get_token());
}

}  // namespace headway::http::github
