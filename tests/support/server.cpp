#include "tests/support/server.hpp"

#include <array>
#include <csignal>

#include <boost/asio/co_spawn.hpp>
#include <boost/asio/io_context.hpp>
#include <boost/json/parse.hpp>
#include <boost/json/serialize.hpp>
#include <fmt/core.h>
#include <openssl/hmac.h>

#include "http/json/view.hpp"
#include "http/wire/client.hpp"
#include "store/base/text.hpp"

namespace headway::test {
namespace {

/// Made without the product's own signing code, so that a mistake there cannot cancel out.
std::string github_signature(std::string_view body) {
  std::array<unsigned char, 32> digest{};
  HMAC(EVP_sha256(), hook_secret.data(), static_cast<int>(hook_secret.size()),
       reinterpret_cast<const unsigned char*>(body.data()), body.size(), digest.data(), nullptr);
  return "sha256=" + to_hex(std::string{digest.begin(), digest.end()});
}

}  // namespace

boost::json::value reply::json() const {
  return boost::json::parse(body);
}

std::string reply::text(std::string_view pointer) const {
  const auto root = http::json_view::parse(body);
  const auto found = root ? root->at(pointer) : std::nullopt;
  return found ? found->string().value_or(std::string{found->text()}) : "";
}

std::int64_t reply::number(std::string_view pointer) const {
  const auto root = http::json_view::parse(body);
  const auto found = root ? root->integer_at(pointer) : std::nullopt;
  if (!found) throw std::runtime_error{fmt::format("no integer at {} in {}", pointer, body)};
  return *found;
}

reply fetch(const std::string& url, http::request message) {
  boost::asio::io_context context{1};
  const http::client client{context.get_executor(), url, {.timeout = 3 * patience}};
  std::optional<http::call_result> result;
  boost::asio::co_spawn(context, client.send(std::move(message)),
                        [&](const std::exception_ptr& thrown, http::call_result answer) {
                          if (thrown) std::rethrow_exception(thrown);
                          result = std::move(answer);
                        });
  while (!result) context.run_one();
  if (!*result) throw std::runtime_error{result->error().detail};
  return {**std::move(result)};
}

std::string pull_request::json() const {
  constexpr std::int64_t new_year_2024 = 1'704'067'200;
  boost::json::object event{{"action", action}, {"number", number}};
  event["repository"] = boost::json::object{{"full_name", repository}};
  event["pull_request"] = {{"number", number},
                           {"draft", draft},
                           {"head", boost::json::object{{"sha", head}}},
                           {"updated_at", format_time(timestamp{new_year_2024 + second})}};
  if (!before.empty()) event.insert({{"before", before}, {"after", head}});
  return serialize(event);
}

server::server(server_options options)
    : options_{std::move(options)}, store_{options_.store ? *options_.store : chosen_store()} {
  launch();
}

void server::rewrite(std::string toml) {
  options_.toml = std::move(toml);
  write_file(
      folder() / "headway.toml",
      fmt::format("data = \"{}\"\nlisten = \"{}\"\napi_listen = \"{}\"\napi_token = \"{}\"\n{}{}\n",
                  (folder() / "data").string(), to_string(hook_port_.where()), to_string(api_port_.where()),
                  api_token, store_.empty() ? "" : "store = \"" + store_ + "\"\n", options_.toml));
}

void server::launch() {
  rewrite(options_.toml);
  std::vector<std::string> argv = headway_with({"serve", "--config", "headway.toml"});
  argv.insert(argv.end(), options_.flags.begin(), options_.flags.end());
  run_options how{.variables = options_.variables, .folder = folder()};
  how.variables.emplace("GITHUB_WEBHOOK_SECRET", hook_secret);
  process_ = std::make_unique<program>(argv, how);
  until([&] {
    if (!process_->running()) throw std::runtime_error{"the server did not start:\n" + process_->err()};
    return process_->err().contains("API on " + api_url());
  });
}

std::string server::log() const {
  return earlier_log_ + process_->err();
}

void server::await_log(std::string_view text, std::source_location where) const {
  until([&] { return log().contains(text); }, where);
}

int server::stop() {
  process_->signal(SIGTERM);
  return process_->wait().status;
}

void server::kill() {
  process_->signal(SIGKILL);
  process_->wait();
}

void server::restart() {
  kill();
  earlier_log_ = log();
  launch();
}

void server::restart(server_options changed) {
  options_ = std::move(changed);
  restart();
}

reply server::call(std::string method, std::string target, std::string body) const {
  return fetch(api_url(), {.method = std::move(method),
                           .target = std::move(target),
                           .headers = {{"Authorization", fmt::format("Bearer {}", api_token)}},
                           .body = std::move(body)});
}

reply server::get(std::string target) const {
  return call("GET", std::move(target), {});
}

reply server::post(std::string target, std::string json) const {
  return call("POST", std::move(target), std::move(json));
}

reply server::put(std::string target, std::string json) const {
  return call("PUT", std::move(target), std::move(json));
}

reply server::hook(std::string body, std::string event, std::string delivery_id) const {
  header_list headers{{"Content-Type", "application/json"},
                      {"X-GitHub-Event", std::move(event)},
                      {"X-GitHub-Delivery", delivery_id.empty() ? random_hex(16) : std::move(delivery_id)},
                      {"X-Hub-Signature-256", github_signature(body)}};
  return fetch(hook_url(), {"POST", "/hooks/github", std::move(headers), std::move(body)});
}

std::string server::push(const pull_request& event) const {
  const reply answer = hook(event.json());
  if (answer.text("/status") != "queued") throw std::runtime_error{"not queued: " + answer.body};
  return answer.text("/id");
}

run_result server::run(std::vector<std::string> arguments, run_options options) const {
  return spawn(std::move(arguments), std::move(options))->wait();
}

std::unique_ptr<program> server::spawn(std::vector<std::string> arguments, run_options options) const {
  options.variables.emplace("HEADWAY_API", api_url());
  options.variables.emplace("HEADWAY_TOKEN", api_token);
  if (options.folder.empty()) options.folder = folder();
  return std::make_unique<program>(headway_with(std::move(arguments)), options);
}

}  // namespace headway::test
