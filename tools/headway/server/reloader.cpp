#include "tools/headway/server/reloader.hpp"

#include <csignal>

#include <boost/json.hpp>
#include <fmt/ranges.h>

#include "http/engine/async_engine.hpp"
#include "http/wire/problem.hpp"
#include "http/wire/refused.hpp"
#include "store/base/log.hpp"
#include "tools/headway/config/warnings.hpp"
#include "tools/headway/server/systemd.hpp"

namespace headway::server {
namespace {

boost::json::array texts_json(const std::vector<std::string>& texts) {
  boost::json::array out;
  for (const std::string& each : texts) out.emplace_back(valid_utf8(each));
  return out;
}

}  // namespace

reloader::reloader(boost::asio::io_context& context, config::flags given,
                   const latest<config::settings>& running,
                   std::function<void(const config::settings&)> apply)
    : given_{std::move(given)}, running_{running}, apply_{std::move(apply)}, signal_{context, SIGUSR1} {
  await_signal();
}

void reloader::await_signal() {
  signal_.async_wait([this](boost::system::error_code cancelled, int) {
    if (cancelled) return;
    post(thread_, [this] { answer_reload(reload("on SIGUSR1").has_value()); });
    await_signal();
  });
}

result<http::handler> reloader::admit(const http::request& head) {
  const auto now = running_.get();
  const result<http::token> caller =
      http::access_rules{now->tokens, now->open}.admit(head.headers, http::scope::admin);
  if (!caller) return std::unexpected{caller.error()};
  if (caller->lanes)
    return refuse(refusal_code::forbidden,
                  fmt::format("the token {} is for some lanes, and a reload changes all", caller->name));
  if (head.method != "POST") return http::answer_with(http::wrong_method({"POST"}));
  return [this, how = "with the token " + caller->name](const http::request&) { return answer(how); };
}

http::task<http::response> reloader::answer(std::string how) {
  std::string said = http::must(co_await http::ask<std::string>(
      [&](const reply<std::string>& done) { post(thread_, [this, how, done] { done(reload(how)); }); }));
  co_return http::json_response(200, std::move(said));
}

result<std::string> reloader::reload(const std::string& how) {
  if (stopped_) return refuse(refusal_code::unavailable, "the server is stopping");
  try {
    const config::reloaded read = config::reload(given_, *running_.get());
    apply_(read.next);
    const std::vector<std::string> doubts = config::doubts_about(read.next);
    spdlog::info("reloaded {}; {}changed{}{}", how, read.changed.empty() ? "nothing " : "",
                 read.changed.empty() ? "" : ": ", fmt::join(read.changed, ", "));
    if (!read.needs_restart.empty())
      spdlog::warn("only a restart changes {}", fmt::join(read.needs_restart, ", "));
    for (const std::string& doubt : doubts) spdlog::warn("{}", doubt);
    boost::json::object out;
    out["changed"] = texts_json(read.changed);
    out["needs_restart"] = texts_json(read.needs_restart);
    out["warnings"] = texts_json(doubts);
    return serialize(out);
  } catch (const std::exception& cause) {
    spdlog::error("not reloaded, so nothing has changed: {}", cause.what());
    return refuse(refusal_code::invalid_request, cause.what());
  }
}

http::task<> reloader::stop() {
  std::ignore = co_await http::ask<void>([&](const reply<void>& done) {
    post(thread_, [this, done] {
      stopped_ = true;
      done({});
    });
  });
}

}  // namespace headway::server
