#include "tools/headway/worker/job/on_thread.hpp"

#include <future>
#include <thread>

#include "http/base/pause.hpp"

namespace headway::worker {

http::task<> on_own_thread(const std::function<void()>& work) {
  std::packaged_task<void()> wrapped{work};
  std::future<void> ended = wrapped.get_future();
  const std::stop_source done;
  const std::jthread thread{[&] {
    wrapped();
    done.request_stop();
  }};
  co_await pause_until(never, done.get_token());
  ended.get();
}

}  // namespace headway::worker
