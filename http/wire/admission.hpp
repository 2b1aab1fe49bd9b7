#pragma once

#include <functional>

#include "http/wire/handler.hpp"
#include "store/model/refusal.hpp"

namespace headway::http {

/// Judges a request by its head, so that a stranger's body is never read, and says what will answer it.
/// That handler lives until it has answered.
using admission = std::function<result<handler>(const request& head)>;

/// An admission that refuses nothing.
[[nodiscard]] admission admit_all(handler respond);

/// A handler whose answer is known already.
[[nodiscard]] handler answer_with(response known);

/// For a request that is here whole: the handler's answer. The admission's refusal, or one that the
/// handler throws, becomes a problem document.
[[nodiscard]] task<response> respond(result<handler> admitted, request message);

/// Refuses what a web page elsewhere has made a browser send, which an open server would otherwise obey.
[[nodiscard]] result<void> check_local(const header_list& headers);

}  // namespace headway::http
