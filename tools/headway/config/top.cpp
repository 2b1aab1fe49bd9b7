// The settings above the first heading.
#include <algorithm>

#include "store/open.hpp"
#include "tools/headway/config/steps.hpp"
#include "tools/headway/config/tables.hpp"

namespace headway::config {
namespace {

constexpr std::size_t mebibyte = std::size_t{1} << 20U;

void read_limits(section& top, settings& loaded) {
  assign(loaded.max_body, top.size("max_body", {1, 1024 * mebibyte}));
  assign(loaded.max_store, top.size("max_store", {mebibyte, 16 * mebibyte * mebibyte}));
  assign(loaded.capacity.max_connections, top.count("max_connections", {8, 1'000'000}));
  // A chunked body is held at up to twice its size, and an eighth is kept for small bodies.
  const std::size_t least = 3 * std::max(loaded.max_body, http::capacity::small_body);
  loaded.capacity.max_buffered = top.size("max_buffered", {least, mebibyte * mebibyte})
                                     .value_or(std::max(loaded.capacity.max_buffered, least));
}

void read_store(section& top, settings& loaded) {
  loaded.store = read_one_secret(top, "store", loaded);
  if (top.has("store") && !loaded.without_secrets && !store::is_postgres_url(loaded.store))
    top.fail("store",
             "must be a URL that starts with postgresql://; leave it out to store in the data folder");
  assign(loaded.advertise, top.url("advertise"));
}

}  // namespace

void read(const settings_file& file, settings& loaded) {
  section top{file};
  assign(loaded.data, top.text("data"));
  assign(loaded.listen, top.address("listen"));
  assign(loaded.api_listen, top.address("api_listen"));
  assign(loaded.console_url, top.url("console_url"));
  if (loaded.console_url.ends_with('/')) loaded.console_url.pop_back();
  read_store(top, loaded);
  read_api_token(top, loaded);
  read_limits(top, loaded);
  assign(loaded.log.format, top.choice<cli::log_format>("log_format"));
  assign(loaded.log.level, top.choice<cli::log_level>("log_level"));
  auto lanes = top.named_tables("lanes");
  auto sources = top.named_tables("sources");
  auto jobs = top.named_tables("jobs");
  auto tokens = top.named_tables("tokens");
  top.finish();

  if (top.has("lanes") && lanes.empty()) top.fail("lanes", "has no lane; add one, as [lanes.webhooks]");
  for (section& each : lanes) loaded.lanes.push_back(read_lane(each, loaded));
  for (section& each : sources) loaded.sources.push_back(read_source(each, loaded));
  for (section& each : jobs) loaded.lanes.push_back(read_job(each, loaded));
  for (section& each : tokens) read_token(each, loaded);
}

}  // namespace headway::config
