// The engine and the store, for coroutines.
//
// g++ 12 destroys twice an aggregate or a lambda that is written inside a `co_await` expression. So
// pass these functions named variables, or lambdas that capture by reference only.
#pragma once

#include <atomic>
#include <optional>
#include <stop_token>
#include <type_traits>
#include <utility>
#include <vector>

#include <boost/asio/any_io_executor.hpp>
#include <boost/asio/async_result.hpp>
#include <boost/asio/executor_work_guard.hpp>
#include <boost/asio/post.hpp>
#include <boost/asio/use_awaitable.hpp>

#include "actors/engine.hpp"
#include "actors/read_store.hpp"
#include "http/base/task.hpp"
#include "http/engine/outage_board.hpp"
#include "http/engine/repository_names.hpp"
#include "http/metrics/recovery_board.hpp"
#include "http/shaping/event_rule.hpp"

namespace headway::http {

/// Calls `start` with a reply, and resumes on the caller's own executor once that is answered.
template <class T, class Start>
[[nodiscard]] task<result<T>> ask(Start start) {
  namespace asio = boost::asio;
  return asio::async_initiate<const asio::use_awaitable_t<>&, void(result<T>)>(
      [start = std::move(start)](auto resume) mutable {
        auto home = asio::make_work_guard(resume);
        start(reply<T>{[home = std::move(home), resume = std::move(resume)](result<T> answer) mutable {
          asio::post(home.get_executor(), [resume = std::move(resume), answer = std::move(answer)]() mutable {
            std::move(resume)(std::move(answer));
          });
        }});
      },
      asio::use_awaitable);
}

using keyed_command = std::pair<lineage_key, rules::command>;

class async_engine {
public:
  /// `helpers` are threads that may wait for the store or chew on a large body.
  async_engine(const engine& queue, boost::asio::any_io_executor helpers,
               std::shared_ptr<const shaping_book> shaping)
      : queue_{queue},
        helpers_{std::move(helpers)},
        shaping_{std::move(shaping)},
        names_{store::view{queue.store()}} {}

  const engine& queue() const { return queue_; }
  std::shared_ptr<const shaping_book> shaping() const { return shaping_; }
  void set_shaping(std::shared_ptr<const shaping_book> shaping) { shaping_ = std::move(shaping); }
  recovery_board& recovery() const { return recovery_; }
  outage_board& outages() const { return outages_; }
  repository_names& names() const { return names_; }

  /// Runs `work`, which returns a `result`, off the threads that serve connections.
  template <class Work>
  [[nodiscard]] auto aside(Work work) const {
    using value = std::invoke_result_t<Work>::value_type;
    return ask<value>([this, work = std::move(work)](reply<value> answer) mutable {
      boost::asio::post(helpers_, [work = std::move(work), answer = std::move(answer)] { answer(work()); });
    });
  }

  /// Gives a `result` of what `look` finds in a snapshot of the store.
  template <class Look>
  [[nodiscard]] auto read(Look look) const {
    return aside([this, look = std::move(look)] { return read_store(queue_.store(), look); });
  }

  [[nodiscard]] task<result<rules::answer>> submit(lane_name lane, std::optional<lineage_key> key,
                                                   rules::command asked) const;

  /// The answers in the commands' order. A bounded number of them is under way at a time.
  [[nodiscard]] task<std::vector<result<rules::answer>>> submit_all(
      lane_name lane, std::vector<keyed_command> commands) const;

  [[nodiscard]] task<result<void>> save(store::transaction changes) const;
  [[nodiscard]] task<result<void>> save(store::change one) const {
    return save(store::transaction{std::move(one)});
  }

  /// Ends all long polls, those to come included.
  void end_waits() { closing_.request_stop(); }
  std::stop_token closing() const { return closing_.get_token(); }

private:
  const engine& queue_;
  boost::asio::any_io_executor helpers_;
  std::atomic<std::shared_ptr<const shaping_book>> shaping_;
  std::stop_source closing_;
  mutable outage_board outages_;
  mutable recovery_board recovery_;
  mutable repository_names names_;
};

}  // namespace headway::http
