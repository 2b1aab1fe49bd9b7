// Pull requests, as GitHub's API tells of them.
#pragma once

#include <cstdint>
#include <optional>
#include <stop_token>
#include <string>
#include <string_view>

#include "http/forges/github/api.hpp"
#include "http/json/view.hpp"
#include "http/webhooks/receive.hpp"

namespace headway::http::github {

/// Whether the text is an `owner/name`, and so safe in a path.
[[nodiscard]] bool is_repository(std::string_view name);

struct live_pull {
  bool open = false;
  std::string head;
  std::string json;
};

[[nodiscard]] task<api_result<live_pull>> fetch_pull(api& github, std::string repository, std::int64_t number,
                                                     std::stop_token abandoned = {});

/// The query of the next page, with its `?`, or empty on the last. Only that is taken from the `Link`
/// header, so that no reply can send our token elsewhere.
[[nodiscard]] std::string next_page(const response& reply);

/// What each lane would make of a `synchronize` for this pull request, signed as GitHub would. Its
/// delivery id follows from the head and the time of the last update. Nothing, if the pull request
/// lacks one of these, its number or its repository.
[[nodiscard]] std::vector<delivery> synthesise_push(const source& from, const json_view& pull,
                                                    std::optional<std::int64_t> installation, time_point now);

}  // namespace headway::http::github
