#include "tools/headway/config/settings.hpp"

#include <algorithm>
#include <ranges>
#include <sstream>

#include <fmt/format.h>

#include "http/base/crypto.hpp"
#include "http/wire/url.hpp"
#include "store/base/system.hpp"
#include "store/base/text.hpp"
#include "store/open.hpp"
#include "tools/headway/client/endpoint.hpp"
#include "tools/headway/config/secrets.hpp"
#include "tools/headway/config/tables.hpp"

namespace headway::config {
namespace {

constexpr std::size_t mebibyte = std::size_t{1} << 20U;

toml::table parse_file(const std::string& file) {
  if (file.empty()) return {};
  const auto text = read_text(file, max_setting_file);
  if (!text) throw cli::failure{printable(fmt::format("cannot read {}: {}", file, text.error()))};
  try {
    return toml::parse(*text);
  } catch (const toml::parse_error& error) {
    throw cli::failure{
        printable(fmt::format("{}:{}: not TOML: {}", file, error.source().begin.line, error.description()))};
  }
}

void note_digests(const toml::table& table, const std::string& prefix, settings& loaded) {
  for (const auto& [key, node] : table) {
    const std::string path = prefix + std::string{key.str()};
    std::ostringstream written;
    if (const toml::table* inner = node.as_table())
      note_digests(*inner, path + '.', loaded);
    else
      written << toml::json_formatter{node};
    loaded.digests[path] = http::sha256(written.view());
  }
}

void read_limits(section& top, settings& loaded) {
  assign(loaded.max_body, top.size("max_body", {1, 1024 * mebibyte}));
  assign(loaded.max_store, top.size("max_store", {mebibyte, 16 * mebibyte * mebibyte}));
  assign(loaded.capacity.max_connections, top.count("max_connections", {8, 1'000'000}));
  // A chunked body is held at up to twice its size, and an eighth is kept for small bodies.
  const std::size_t least = 3 * std::max(loaded.max_body, http::capacity::small_body);
  loaded.capacity.max_buffered = top.size("max_buffered", {least, mebibyte * mebibyte})
                                     .value_or(std::max(loaded.capacity.max_buffered, least));
}

lane_settings* find_lane(settings& loaded, const lane_name& name) {
  const auto found =
      std::ranges::find(loaded.lanes, name, [](const lane_settings& lane) { return lane.policy.name; });
  return found == loaded.lanes.end() ? nullptr : &*found;
}

void add_default_source(settings& loaded) {
  http::source source{.rules = loaded.rules};
  const lane_settings* const lane = find_lane(loaded, source.lanes.front());
  if (lane == nullptr || lane->policy.kind != lane_kind::coalescing) return;
  const std::string written = std::string{"env:"} + default_secret_variable;
  if (const auto secret = resolve_secret(written)) {
    source.secrets = {*secret};
    loaded.secret_origins.push_back({"sources.github.secret", written});
    loaded.secret_variables.emplace_back(default_secret_variable);
  }
  loaded.sources.push_back(std::move(source));
}

void read_store(section& top, settings& loaded) {
  loaded.store = read_one_secret(top, "store", loaded);
  if (top.has("store") && !loaded.without_secrets && !store::is_postgres_url(loaded.store))
    top.fail("store",
             "must be a URL that starts with postgresql://; leave it out to store in the data folder");
  assign(loaded.advertise, top.url("advertise"));
}

/// Lanes that get the same events must not supersede each other's results. The first keeps the plain key.
void give_subjects(settings& loaded) {
  const auto after_the_first = [&](const std::vector<lane_name>& lanes) {
    for (const lane_name& name : lanes | std::views::drop(1))
      if (std::string& subject = find_lane(loaded, name)->policy.subject; subject.empty())
        subject = name.value;
  };
  for (const http::source& each : loaded.sources) {
    after_the_first(each.lanes);
    for (const http::event_route& route : each.routes) after_the_first(route.lanes);
  }
}

void read_top(section& top, settings& loaded) {
  assign(loaded.data, top.text("data"));
  assign(loaded.listen, top.address("listen"));
  assign(loaded.api_listen, top.address("api_listen"));
  read_store(top, loaded);
  read_api_token(top, loaded);
  read_limits(top, loaded);
  assign(loaded.log.format, top.choice<cli::log_format>("log_format"));
  assign(loaded.log.level, top.choice<cli::log_level>("log_level"));
  auto lanes = top.named_tables("lanes");
  auto sources = top.named_tables("sources");
  auto tokens = top.named_tables("tokens");
  top.finish();

  if (lanes && lanes->empty()) top.fail("lanes", "has no lane; add one, as [lanes.webhooks]");
  if (lanes)
    for (section& each : *lanes) loaded.lanes.push_back(read_lane(each, loaded));
  else
    loaded.lanes = {{.policy = {.name = {"webhooks"}}},
                    {.policy = {.name = {"publications"}, .kind = lane_kind::publication}}};
  for (std::size_t n = 0; lanes && n < lanes->size(); ++n) check_links((*lanes)[n], loaded.lanes[n], loaded);
  if (sources)
    for (section& each : *sources) loaded.sources.push_back(read_source(each, loaded));
  else
    add_default_source(loaded);
  give_subjects(loaded);
  for (std::size_t n = 0; lanes && n < lanes->size(); ++n)
    check_bot_secret((*lanes)[n], loaded.lanes[n], loaded);
  if (tokens)
    for (section& each : *tokens) read_token(each, loaded);
}

void override_address(http::address& setting, std::string_view flag, const std::string& given) {
  if (given.empty()) return;
  const auto parsed = http::parse_address(given);
  if (!parsed) throw cli::usage_error{fmt::format("{} must be HOST:PORT, as in 127.0.0.1:8080", flag)};
  setting = *parsed;
}

/// The flag is for the simple case, in which all sources deliver to one lane.
void override_forward(settings& loaded, const std::string& url) {
  if (const auto fault = http::url_fault(url)) throw cli::usage_error{"--forward " + *fault};
  const auto same_lane = [&loaded](const http::source& each) {
    return each.lanes.size() == 1 && each.lanes == loaded.sources.front().lanes;
  };
  if (loaded.sources.empty() || !std::ranges::all_of(loaded.sources, same_lane))
    throw cli::usage_error{"--forward needs sources that share one lane; set [lanes.NAME.forward] instead"};
  lane_settings& lane = *find_lane(loaded, loaded.sources.front().lanes.front());
  if (lane.command)
    throw cli::usage_error{
        fmt::format("--forward would compete with lanes.{}.command; keep one", lane.policy.name.value)};
  if (!lane.forward) lane.forward.emplace();
  lane.forward->url = url;
}

void check_addresses(const settings& loaded) {
  if (!loaded.advertise.empty() && loaded.store.empty())
    throw cli::failure{"advertise is for nodes that share a PostgreSQL store, and store is not set"};
  if (loaded.listen == loaded.api_listen && loaded.listen.port != 0)
    throw cli::failure{printable(fmt::format(
        "listen and api_listen are both {}; the API needs a port of its own", to_string(loaded.listen)))};
  for (const auto& [name, where] :
       {std::pair{"listen", loaded.listen}, std::pair{"api_listen", loaded.api_listen}})
    if (loaded.open && !http::is_loopback(where.host))
      throw cli::failure{
          printable(fmt::format("--open checks no signature or token, so {} must be a loopback "
                                "address, not {}",
                                name, to_string(where)))};
}

void note_kept_secrets(settings& loaded) {
  std::vector<std::string> missing;
  const auto note = [&](const std::string& setting, const std::filesystem::path& file) {
    missing.push_back(setting);
    if (loaded.store.empty()) loaded.secret_origins.push_back({setting, file});
  };
  if (!loaded.admin_token()) note(std::string{admin_token_name}, kept_token_file(loaded));
  for (const http::source& each : loaded.sources)
    if (each.secrets.empty())
      note(fmt::format("sources.{}.secret", each.name), kept_secret_file(loaded, each));
  if (!loaded.store.empty() && !loaded.open && !missing.empty())
    throw cli::failure{fmt::format(
        "with a PostgreSQL store every node needs the same secrets, so none is made at first start; set {}",
        fmt::join(missing, ", "))};
}

}  // namespace

std::vector<lane_policy> settings::policies() const {
  std::vector<lane_policy> all(lanes.size());
  std::ranges::transform(lanes, all.begin(), &lane_settings::policy);
  return all;
}

const http::token* settings::admin_token() const {
  const auto found = std::ranges::find(tokens, admin_token_name, &http::token::name);
  return found == tokens.end() ? nullptr : &*found;
}

std::vector<cli::option> server_options(flags& into) {
  return {{"--config", "FILE", "The TOML file with the settings (default: none)", &into.config},
          {"--data", "DIR", "The data folder (default: HEADWAY_DATA, or headway-data)", &into.data},
          {"--listen", "HOST:PORT", "Where webhooks arrive (default: 127.0.0.1:8080)", &into.listen},
          {"--api-listen", "HOST:PORT", "Where the API and the console are (default: 127.0.0.1:8081)",
           &into.api_listen},
          {"--forward", "URL", "Deliver the webhooks to this bot", &into.forward},
          {"--advertise", "URL", "With a PostgreSQL store: where the other nodes reach this one's API port",
           &into.advertise},
          {"--open", "", "For trying things out on loopback: need no signature or token", &into.open}};
}

settings load(const flags& given) {
  return load(given, [](const settings&) {});
}

settings load(const flags& given, const std::function<void(settings&)>& adjust) {
  settings loaded{.open = given.open, .without_secrets = given.without_secrets};
  assign(loaded.data, environment_variable("HEADWAY_DATA"));
  const toml::table file = parse_file(given.config);
  section top{file, given.config};
  note_digests(file, "", loaded);
  read_top(top, loaded);

  if (!given.data.empty()) loaded.data = given.data;
  override_address(loaded.listen, "--listen", given.listen);
  override_address(loaded.api_listen, "--api-listen", given.api_listen);
  if (!given.forward.empty()) override_forward(loaded, given.forward);
  if (!given.advertise.empty()) {
    if (const auto fault = http::url_fault(given.advertise)) throw cli::usage_error{"--advertise " + *fault};
    loaded.advertise = given.advertise;
  }
  if (given.without_secrets) return loaded;
  adjust(loaded);
  check_addresses(loaded);
  note_kept_secrets(loaded);
  return loaded;
}

}  // namespace headway::config
