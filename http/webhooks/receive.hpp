#pragma once

#include <cstddef>
#include <optional>

#include "http/forges/source.hpp"
#include "http/webhooks/shape.hpp"
#include "http/wire/message.hpp"
#include "store/model/body.hpp"
#include "store/model/item.hpp"
#include "store/model/refusal.hpp"

namespace headway::http {

/// The facts that the source's provider reads, within their limits, and with what the source knows of
/// writers.
[[nodiscard]] result<parsed_webhook> read_facts(const source& from, const header_list& headers,
                                                const json_view& payload);

/// The same for a stored item. Nothing if its source is gone, or cannot read it.
[[nodiscard]] std::optional<item_facts> read_again(const std::vector<source>& sources, const item& x,
                                                   body stored);

/// Checks the signature over the raw bytes, unless the server is `open`, and only then reads them.
/// Whatever is signed, has its provider's headers and is JSON is accepted: a key or a fact past
/// its limit is shortened to one that is just as unique, and a fact that cannot be read is left out.
///
/// It gives a delivery for each lane that the event goes to. `look` may see what the rules will.
[[nodiscard]] result<std::vector<delivery>> receive(const source& from, const request& message, bool open,
                                                    time_point now,
                                                    const std::function<void(event_view&)>& look = {});

}  // namespace headway::http
