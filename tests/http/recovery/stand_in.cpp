#include "tests/http/recovery/stand_in.hpp"

#include <algorithm>
#include <iterator>

#include <boost/asio/steady_timer.hpp>
#include <boost/asio/use_awaitable.hpp>
#include <boost/json.hpp>
#include <fmt/format.h>
#include <openssl/pem.h>

#include "http/base/crypto.hpp"
#include "http/wire/problem.hpp"
#include "store/base/text.hpp"

namespace headway::test {
namespace {

EVP_PKEY* rsa_key() {
  static EVP_PKEY* const key = EVP_PKEY_Q_keygen(nullptr, nullptr, "RSA", std::size_t{2048});
  return key;
}

std::string from_base64url(std::string text) {
  std::ranges::replace(text, '-', '+');
  std::ranges::replace(text, '_', '/');
  return http::from_base64(text).value_or("");
}

/// Holds the App's token to what GitHub does: its signature, its issuer and its times.
bool proves_app(const std::string& jwt) {
  if (std::ranges::count(jwt, '.') != 2) return false;
  const std::string covered = jwt.substr(0, jwt.rfind('.'));
  const std::string signature = from_base64url(jwt.substr(covered.size() + 1));
  const std::unique_ptr<EVP_MD_CTX, void (*)(EVP_MD_CTX*)> context{EVP_MD_CTX_new(), EVP_MD_CTX_free};
  EVP_DigestVerifyInit(context.get(), nullptr, EVP_sha256(), nullptr, rsa_key());
  if (EVP_DigestVerify(context.get(), reinterpret_cast<const unsigned char*>(signature.data()),
                       signature.size(), reinterpret_cast<const unsigned char*>(covered.data()),
                       covered.size()) != 1)
    return false;
  const auto claims = boost::json::parse(from_base64url(covered.substr(covered.find('.') + 1)));
  const auto now = std::time(nullptr);
  const auto expires = claims.at("exp").as_int64();
  return claims.at("iss") == "7" && claims.at("iat").as_int64() <= now && expires > now &&
         expires <= now + 600;
}

boost::json::object api_object(const pull_request& pull) {
  boost::json::object object = boost::json::parse(pull.json()).at("pull_request").as_object();
  object["state"] = pull.action == "closed" ? "closed" : "open";
  object["user"] = boost::json::object{{"login", "author"}};
  object["head"].get_object()["ref"] = "topic";
  object["base"].emplace_object()["repo"] = boost::json::object{{"full_name", pull.repository}};
  return object;
}

}  // namespace

github_stand_in::github_stand_in(std::size_t page_size)
    : page_size_{page_size}, server_{threads.context, {}, http::admit_all([this](http::request message) {
                                       return serve(std::move(message));
                                     })} {}

github_stand_in::~github_stand_in() {
  threads.stop();
}

const std::string& github_stand_in::app_key() {
  static const std::string pem = [] {
    const std::unique_ptr<BIO, void (*)(BIO*)> out{BIO_new(BIO_s_mem()), BIO_vfree};
    PEM_write_bio_PrivateKey_traditional(out.get(), rsa_key(), nullptr, nullptr, 0, nullptr, nullptr);
    std::string text(BIO_ctrl_pending(out.get()), '\0');
    BIO_read(out.get(), text.data(), static_cast<int>(text.size()));
    return text;
  }();
  return pem;
}

void github_stand_in::set(const pull_request& event) {
  const std::scoped_lock lock{mutex_};
  pulls_[{event.repository, event.number}] = event;
}

void github_stand_in::misbehave(std::string when, http::response reply) {
  const std::scoped_lock lock{mutex_};
  fault_.emplace(std::move(when), std::move(reply));
}

void github_stand_in::behave() {
  const std::scoped_lock lock{mutex_};
  fault_.reset();
}

std::vector<std::string> github_stand_in::asked(std::string_view holding) const {
  const std::scoped_lock lock{mutex_};
  std::vector<std::string> found;
  std::ranges::copy_if(asked_, std::back_inserter(found),
                       [holding](const auto& line) { return line.contains(holding); });
  return found;
}

std::string github_stand_in::exchanges() const {
  const std::scoped_lock lock{mutex_};
  return serialize(exchanges_);
}

http::task<http::response> github_stand_in::serve(http::request message) {
  http::response reply;
  {
    const std::scoped_lock lock{mutex_};
    reply = fault_ && message.target.contains(fault_->first) ? fault_->second : answer(message);
    asked_.push_back(fmt::format("{} {} {}", reply.status, message.method, message.target));
    exchanges_.push_back({{"method", message.method},
                          {"target", message.target},
                          {"status", reply.status},
                          {"body", reply.body}});
  }
  boost::asio::steady_timer timer{co_await boost::asio::this_coro::executor};
  while (reply.status == silence && !message.abandoned.stop_requested()) {
    timer.expires_after(duration{5});
    co_await timer.async_wait(boost::asio::use_awaitable);
  }
  co_return reply;
}

http::response github_stand_in::answer(const http::request& message) const {
  constexpr std::string_view repos = "/api/v3/repos/";
  const std::string& target = message.target;
  const std::string bearer{http::find_header(message.headers, "Authorization").value_or("Bearer ").substr(7)};
  if (!(target.ends_with("/installation") || target.starts_with("/api/v3/app/") ? proves_app(bearer)
                                                                                : bearer == token))
    return http::json_response(401, R"({"message":"Bad credentials"})");
  if (target.ends_with("/installation"))
    return http::json_response(200, fmt::format(R"({{"id":{},"account":{{"login":"acme"}}}})", installation));
  if (message.method == "POST" &&
      target == fmt::format("/api/v3/app/installations/{}/access_tokens", installation))
    return http::json_response(201, fmt::format(R"({{"token":"{}"}})", token));

  if (target.contains("/app/installations?"))
    return http::json_response(200, R"([{"account":{"login":"acme"},"suspended_at":null}])");
  if (target.ends_with("/permission"))
    return http::json_response(
        200, target.contains("/mate") ? R"({"permission":"write"})" : R"({"permission":"read"})");
  if (target.contains("/deliveries")) return deliveries(target);
  if (target.contains("/orgs/")) return http::json_response(404, "{}");
  if (target.contains("/repos?") || target.contains("/installation/repositories?")) {
    boost::json::array all;
    for (const auto& [key, pull] : pulls_) all.push_back({{"full_name", key.first}, {"archived", false}});
    return http::json_response(
        200, fmt::format(fmt::runtime(target.contains("/repos?") ? "{}" : R"({{"repositories":{}}})"),
                         serialize(all)));
  }
  const std::size_t pulls = target.find("/pulls");
  const std::string repository = target.substr(repos.size(), pulls - repos.size());
  if (target.contains("/pulls?")) return list(repository, message);
  const auto found = pulls_.find({repository, std::stoll(target.substr(target.rfind('/') + 1))});
  if (found == pulls_.end()) return http::json_response(404, R"({"message":"Not Found"})");
  boost::json::object whole = api_object(found->second);
  whole["commits"] = 1;  // One of the fields that a list leaves out.
  return http::json_response(200, boost::json::serialize(whole));
}

/// Each hook has failed to deliver the first pull request's last event.
http::response github_stand_in::deliveries(const std::string& target) const {
  boost::json::object attempt{{"id", 1},
                              {"guid", "missed"},
                              {"delivered_at", format_time(wall_time())},
                              {"redelivery", false},
                              {"status_code", 504},
                              {"event", "pull_request"}};
  if (target.contains('?')) return http::json_response(200, '[' + serialize(attempt) + ']');
  attempt["request"] = {{"headers", boost::json::object{{"X-GitHub-Hook-ID", "1"}}},
                        {"payload", boost::json::parse(pulls_.begin()->second.json())}};
  return http::json_response(200, serialize(attempt));
}

http::response github_stand_in::list(const std::string& repository, const http::request& message) const {
  const std::size_t named = message.target.find("&page=");
  const std::size_t page = named == std::string::npos ? 1 : std::stoul(message.target.substr(named + 6));
  boost::json::array listed;
  std::size_t count = 0;
  for (const auto& [key, pull] : pulls_) {
    if (key.first != repository) continue;
    if (count++ / page_size_ == page - 1) listed.push_back(api_object(pull));
  }

  http::response reply = http::json_response(200, boost::json::serialize(listed));
  const std::string etag = fmt::format(R"(W/"{}")", to_hex(http::sha256(reply.body)));
  if (http::find_header(message.headers, "If-None-Match") == etag) return {.status = 304};
  reply.headers.emplace_back("ETag", etag);
  const auto link = [this](std::size_t to, std::string_view relation) {
    return fmt::format(R"(<{}/repositories/1/pulls?state=all&page={}>; rel="{}")", url(), to, relation);
  };
  if (count > page * page_size_)
    reply.headers.emplace_back("Link", link(1, "first") + ", " + link(page + 1, "next"));
  return reply;
}

}  // namespace headway::test
