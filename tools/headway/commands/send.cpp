#include <memory>

#include <fmt/format.h>

#include "http/forges/provider.hpp"
#include "http/json/payload.hpp"
#include "http/webhooks/sign.hpp"
#include "http/wire/client.hpp"
#include "http/wire/problem.hpp"
#include "store/base/system.hpp"
#include "store/base/text.hpp"
#include "tools/headway/cli/command.hpp"
#include "tools/headway/cli/input.hpp"
#include "tools/headway/client/blocking.hpp"
#include "tools/headway/client/run_to_end.hpp"
#include "tools/headway/config/secrets.hpp"
#include "tools/headway/config/suggest.hpp"
#include "tools/headway/terminal/shaping_view.hpp"

namespace headway::commands {
namespace {

struct send_flags {
  std::vector<std::string> files;
  config::flags server;
  std::string source;
  std::string provider;
  std::string secret;
  std::string to;
  std::string event;
  std::string delivery_id;
  bool form = false;
  bool dry_run = false;
};

/// With `--provider` the source need not be in any file that we can read.
http::source source_to_send_as(const send_flags& given, const config::settings& loaded) {
  std::vector<std::string> names;
  if (!given.provider.empty()) {
    for (const http::provider& each : http::providers()) {
      if (each.name == given.provider)
        return {.name = given.source.empty() ? given.provider : given.source, .provider = given.provider};
      names.emplace_back(each.name);
    }
    throw cli::usage_error{"--provider is unknown; " + config::suggest(given.provider, names)};
  }
  for (const http::source& each : loaded.sources) {
    if (each.name == given.source || (given.source.empty() && loaded.sources.size() == 1)) return each;
    names.push_back(each.name);
  }
  if (given.source.empty()) throw cli::usage_error{"--source is needed; " + config::suggest("", names)};
  throw cli::usage_error{
      fmt::format("there is no source {}; {} (or give the server's --config, or --provider)",
                  printable(given.source), config::suggest(given.source, names))};
}

/// Finds the secret, and returns what to say if it is refused.
std::string choose_secret(http::source& source, const send_flags& given, const config::settings& loaded) {
  if (!given.secret.empty()) {
    const auto secret = config::resolve_secret(given.secret);
    if (!secret) throw cli::usage_error{"--secret " + printable(secret.error())};
    source.secrets = {*secret};
    return "the secret came from --secret";
  }
  if (!source.secrets.empty())
    return "the secret came from " +
           (given.server.config.empty() ? "GITHUB_WEBHOOK_SECRET" : given.server.config);
  const std::string file = config::kept_secret_file(loaded, source);
  const auto kept = config::resolve_secret("file:" + file);
  if (kept) source.secrets = {*kept};
  return fmt::format("{} {}; give the server's --config or --data, or --secret",
                     kept ? "the secret came from" : "it was sent unsigned, as there is no secret in", file);
}

std::string url_to_send_to(const send_flags& given, const config::settings& loaded,
                           const http::source& source) {
  std::string url = given.to.empty() ? client::local_url(loaded.listen) : given.to;
  if (!url.contains("://")) url.insert(0, "http://");
  const auto parts = http::parse_url(url);
  if (!parts) throw cli::usage_error{"--to " + parts.error()};
  return parts->path.size() > 1 || !parts->query.empty() ? url : parts->origin() + "/hooks/" + source.name;
}

cli::failure failure_about(const std::string& file, const std::string& why) {
  return cli::failure{printable(fmt::format("{}: {}", file, why))};
}

http::webhook webhook_in(const std::string& file, const send_flags& given) {
  return {given.event, given.delivery_id, cli::read_input(file),
          given.form ? body_format::form : body_format::json};
}

http::request request_for(const http::source& source, const std::string& file, http::webhook hook) {
  auto message = http::signed_request(source, std::move(hook), wall_time());
  if (message) return std::move(*message);
  throw failure_about(file,
                      message.error().detail +
                          (message.error().code == refusal_code::missing_header ? "; give --event" : ""));
}

/// Asks the server that the settings describe for an item's webhook, and names its source in `given`.
http::webhook stored_webhook(const std::string& id, send_flags& given, const config::settings& loaded) {
  const bool own_address = !given.server.config.empty() && !environment_variable("HEADWAY_API");
  client::endpoint server = client::find_endpoint(
      {.api = own_address ? client::local_url(loaded.api_listen) : "", .data = loaded.data});
  if (const http::token* admin = loaded.admin_token(); admin != nullptr && own_address)
    server.token = admin->secret;
  client::blocking api{server};
  const client::document item = api.get("/v1/items/" + id);
  if (given.source.empty()) given.source = item->text_at("/source");
  if (given.source.empty()) throw failure_about("item " + id, "it is no webhook, so no rule applies to it");
  http::response stored = api.send({"GET", "/v1/items/" + id + "/body"});
  const bool form = http::find_header(stored.headers, "Content-Type") != "application/json";
  const bool names_action = source_to_send_as(given, loaded).provider == "bitbucket";
  return {item->text_at("/event") + (names_action ? '.' + item->text_at("/action") : ""),
          item->text_at("/delivery_id"),
          http::payload_of(
              {form ? body_format::form : body_format::json, {}, client::accepted(std::move(stored))})};
}

int try_files(send_flags given) {
  given.server.without_secrets = true;
  const config::settings loaded = config::load(given.server);
  for (const std::string& file : given.files) {
    if (given.files.size() > 1)
      fmt::print("{}{}\n", &file == given.files.data() ? "" : "\n", printable(file));
    send_flags own = given;
    const bool is_item = parse_item_id(file) && !std::filesystem::exists(file);
    http::webhook hook = is_item ? stored_webhook(file, own, loaded) : webhook_in(file, own);
    const http::source source = source_to_send_as(own, loaded);
    terminal::print_shaping(source, request_for(source, file, std::move(hook)));
  }
  return 0;
}

int send_files(const send_flags& given) {
  if (given.files.size() > 1 && !given.delivery_id.empty())
    throw cli::usage_error{"--delivery-id names one delivery, so it takes one file"};
  const config::settings loaded = config::load(given.server);
  http::source source = source_to_send_as(given, loaded);
  const std::string advice = choose_secret(source, given, loaded);
  boost::asio::io_context context;
  const http::client server{context.get_executor(), url_to_send_to(given, loaded, source)};

  for (const std::string& file : given.files) {
    const auto fail = [&file](const std::string& why) { return failure_about(file, why); };
    http::request message = request_for(source, file, webhook_in(file, given));
    message.target.clear();

    const http::call_result reply = client::run_to_end(context, server.send(std::move(message)));
    if (!reply) throw fail(reply.error().detail + "; is the server running there? --to names another");
    if (reply->status / 100 != 2)
      throw fail(describe(*reply) + (reply->status == 401 ? " (" + advice + ")" : ""));
    fmt::print("{}\n", printable(reply->body.substr(0, reply->body.find_last_not_of("\r\n") + 1)));
  }
  return 0;
}

}  // namespace

cli::command send_command() {
  const auto given = std::make_shared<send_flags>();
  return {
      .name = "send",
      .group = "Send and work",
      .summary =
          "Sign and post payload files, as their provider would\n"
          "It prints each reply on a line, and stops at the first that is a refusal.",
      .examples =
          "headway send opened.json pushed.json\n"
          "headway send --config headway.toml --source gitlab merge-request.json\n"
          "headway send --dry-run --config headway.toml comment.json\n"
          "headway send --to https://hooks.example.com --secret env:HOOK_SECRET --event push - < push.json",
      .options = {{"file", "FILE", "A JSON payload, or - for standard input", &given->files, true},
                  {"--event", "NAME", "Such as pull_request (default: told from the payload)", &given->event},
                  {"--delivery-id", "ID", "Give the same one again for a redelivery (default: random)",
                   &given->delivery_id},
                  {"--dry-run", "",
                   "Send nothing, and show what the rules make of it. FILE may be a stored item's id",
                   &given->dry_run},
                  {"--form", "", "Send it as a form", &given->form},
                  {"--source", "NAME", "Which source it is for, if there are several", &given->source},
                  {"--config", "FILE", "The server's settings, for its address, sources and secrets",
                   &given->server.config},
                  {"--data", "DIR", "The server's data folder, for a secret made at first start",
                   &given->server.data},
                  {"--to", "URL", "The server, or a webhook's whole URL (default: http://127.0.0.1:8080)",
                   &given->to},
                  {"--secret", "SECRET", "env:NAME, file:PATH or the secret itself", &given->secret},
                  {"--provider", "NAME", "For a source that is not in --config", &given->provider}},
      .run = [given] { return given->dry_run ? try_files(*given) : send_files(*given); }};
}

}  // namespace headway::commands
