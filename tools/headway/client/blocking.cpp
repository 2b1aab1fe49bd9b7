#include "tools/headway/client/blocking.hpp"

#include <thread>

#include "store/base/log.hpp"
#include "tools/headway/client/run_to_end.hpp"

namespace headway::client {

blocking::blocking(const endpoint& to, duration timeout)
    : api_{connect(context_.get_executor(), to, timeout)} {}

http::response blocking::send(http::request message) {
  return run_to_end(context_, api_(std::move(message)));
}

document blocking::get(std::string target) {
  return document{send({.method = "GET", .target = std::move(target)})};
}

document blocking::post(std::string target, std::string json) {
  return document{send({.method = "POST", .target = std::move(target), .body = std::move(json)})};
}

document blocking::post_patiently(const std::string& target, const std::string& json, duration patience) {
  constexpr duration pause{250};
  const auto deadline = std::chrono::steady_clock::now() + patience;
  for (bool warned = false;; warned = true) {
    try {
      return post(target, json);
    } catch (const error& failed) {
      const bool hopeless = !failed.transient() || failed.code == refusal_code::store_full;
      if (hopeless || std::chrono::steady_clock::now() >= deadline) throw;
      if (!warned) spdlog::warn("{} (trying again for up to {})", failed.what(), format_duration(patience));
    }
    std::this_thread::sleep_for(pause);
  }
}

}  // namespace headway::client
