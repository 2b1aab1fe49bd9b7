// The readers of the file's tables. Nothing outside this folder includes it.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "http/forges/provider.hpp"
#include "tools/headway/config/section.hpp"
#include "tools/headway/config/settings.hpp"

namespace headway::config {

[[nodiscard]] lane_settings read_lane(section& table, settings& loaded);
[[nodiscard]] lane_policy read_policy(section& table);
/// The job's lane. The sources must have been read.
[[nodiscard]] lane_settings read_job(section& table, settings& loaded);
/// Its `when`, `unless`, `lock` and `once`. Its `group` goes into `loaded`.
[[nodiscard]] http::event_rule read_job_rule(section& job, settings& loaded);
[[nodiscard]] worker::forward_settings read_forward(section& table, settings& loaded);
/// A lane's rules and its `group`, into `loaded`.
void read_shaping(section& lane, settings& loaded);

/// These note where their secrets came from.
[[nodiscard]] http::source read_source(section& table, settings& loaded);
/// `api`, `verify_head`, `head_reconciler` and `recovery`.
void read_forge_access(section& table, const http::api_offer& offer, http::source& source, settings& loaded);
void read_token(section& table, settings& loaded);
void read_api_token(section& top, settings& loaded);

/// One secret or a list of them; none if the setting is not given.
[[nodiscard]] std::vector<std::string> read_secrets(section& table, std::string_view key, settings& loaded);
/// Empty if the setting is not given.
[[nodiscard]] std::string read_one_secret(section& table, std::string_view key, settings& loaded);

}  // namespace headway::config
