#pragma once

#include <boost/asio/co_spawn.hpp>
#include <boost/asio/io_context.hpp>
#include <boost/asio/use_future.hpp>

#include "http/base/task.hpp"
#include "store/base/time.hpp"

namespace headway::client {

/// Runs the context on this thread, until the work has its result or throws.
template <class T>
T run_to_end(boost::asio::io_context& context, http::task<T> work) {
  std::future<T> outcome = boost::asio::co_spawn(context, std::move(work), boost::asio::use_future);
  context.restart();
  while (outcome.wait_for(duration{}) != std::future_status::ready) context.run_one();
  return outcome.get();
}

}  // namespace headway::client
