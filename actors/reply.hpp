#pragma once

#include <atomic>
#include <cstddef>
#include <functional>
#include <memory>
#include <utility>
#include <vector>

#include "store/model/refusal.hpp"

namespace headway {

/// The way back to whoever asked, from any thread. It is answered exactly once: if its last copy goes
/// unanswered, as when an actor dies, the answer is `unavailable`. So no request waits for ever.
template <class T>
class reply {
public:
  using callback = std::move_only_function<void(result<T>)>;

  /// For a request whose answer nobody needs.
  reply() = default;

  /// The callback runs on an actor's thread, so it must only pass the answer on.
  explicit reply(callback deliver) : pending_{std::make_shared<pending>(std::move(deliver))} {}

  void operator()(result<T> answer) const {
    if (pending_ && pending_->deliver) std::exchange(pending_->deliver, nullptr)(std::move(answer));
  }

private:
  struct pending {
    explicit pending(callback to) : deliver{std::move(to)} {}
    pending(const pending&) = delete;
    pending& operator=(const pending&) = delete;
    ~pending() {
      if (deliver) deliver(refuse(refusal_code::unavailable, "the request was interrupted; send it again"));
    }

    callback deliver;
  };

  std::shared_ptr<pending> pending_;
};

/// Makes `count` replies, and passes their answers on together, in order, once all are there.
template <class T>
[[nodiscard]] std::vector<reply<T>> fan_in(
    std::size_t count, std::move_only_function<void(std::vector<result<T>>)> all_answered) {
  struct gathering {
    std::vector<result<T>> answers;
    std::atomic<std::size_t> missing;
    decltype(all_answered) deliver;
  };
  if (count == 0) all_answered({});
  const auto shared =
      std::make_shared<gathering>(std::vector<result<T>>(count), count, std::move(all_answered));
  std::vector<reply<T>> replies;
  replies.reserve(count);
  for (std::size_t n = 0; n < count; ++n)
    replies.emplace_back([shared, n](result<T> answer) {
      shared->answers[n] = std::move(answer);
      if (--shared->missing == 0) shared->deliver(std::move(shared->answers));
    });
  return replies;
}

}  // namespace headway
