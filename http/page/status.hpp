// From a queued write to the status that its commit is to show.
#pragma once

#include <string>

#include "actors/rules/status/standing.hpp"
#include "http/engine/status_order.hpp"
#include "http/forges/forge_writer.hpp"
#include "store/view.hpp"

namespace headway::http {

/// What the commit's items say now. The order's own testimony stands in for an item that has been removed.
[[nodiscard]] rules::testimony present_testimony(store::view& stored, const status_order& order);

/// `console_url` may be empty.
[[nodiscard]] commit_check check_for(const status_order& order, const rules::testimony& deciding, bool of_job,
                                     std::string_view console_url);

/// Follows a rename.
[[nodiscard]] task<api_result<void>> show_status(forge_writer& forge, repository_ref in, commit_check shown,
                                                 std::stop_token abandoned);

}  // namespace headway::http
