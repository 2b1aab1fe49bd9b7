// What a provider declares. `http/forges/NAME/provider.cpp` defines `provider NAME_provider()` in this
// namespace, and the build finds it there.
#pragma once

#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include <boost/asio/any_io_executor.hpp>

#include "http/forges/source.hpp"
#include "http/json/view.hpp"
#include "store/model/body.hpp"
#include "store/model/facts.hpp"
#include "store/model/refusal.hpp"

namespace headway::http {

/// A webhook's headers, and the bytes that its signature covers.
struct envelope {
  const header_list& headers;
  std::string_view bytes;
  time_point now;
};

/// What a provider reads in a webhook. The source's settings then decide what becomes of it.
struct parsed_webhook {
  item_facts facts;  ///< With the role that it has unless the source says otherwise.
  /// The key after `SOURCE:` and the repository, such as `#7`. Empty if it stands alone.
  std::string subject;
  /// The subject of a check or the like, which it has instead if the source lists it as replaceable.
  std::string own_subject;
  /// False if it does not cause the work that others of its name do, whatever the source lists.
  bool may_cover = true;
  bool marks_ready = false;  ///< It ends a draft.
  bool ping = false;
  /// The names under which the repository's owner may appear as an account.
  std::vector<std::string> owners;
  /// Accounts that the payload calls members. Some of those may only read, so an API's word is better.
  std::vector<std::string> members;
};

struct known_event {
  std::string_view name;
  std::vector<std::string_view> actions;
};

class forge_api;
struct forge_feed;
struct forge_guide;

struct api_offer {
  std::unique_ptr<forge_api> (*connect)(boost::asio::any_io_executor executor,
                                        api_settings settings) = nullptr;
  std::string_view usual_url;   ///< Empty if each server has its own.
  std::string_view pull_event;  ///< How the names of a pull request's events begin.
  bool has_apps = false;
  bool nests_groups = false;  ///< A repository's name may have more than one slash.
  bool times_lag =
      false;  ///< A push may have an earlier event's time, so only the API can tell it from a late one.
  /// If it lists deliveries: a regular expression for the path of a hook, and an example.
  std::string_view hook_paths;
  std::string_view hook_example;
  const forge_feed* feed = nullptr;
  const forge_guide* guide = nullptr;
};

struct provider {
  std::string_view name;
  bool resends_only_when_asked = false;
  bool resends_under_new_id = false;  ///< So a `once` item is known by its payload.
  bool signs_inside_form = false;     ///< The signature of a form covers its JSON, not its bytes.
  bool reads_pointers = false;        ///< It uses the source's `pointers`.
  /// The headers that a bot needs, in lower case. One that ends in `-` is a prefix. Never a secret.
  std::vector<std::string_view> kept_headers;
  /// Optional: those that people list in their settings, so that a misspelling can be pointed out.
  std::vector<known_event> known_events;
  /// Optional: the starts of the names of all events that can coalesce.
  std::vector<std::string_view> coalescing_events;
  /// Optional: names that its own pages use and that no event has, each with the event that is meant.
  std::vector<std::pair<std::string_view, std::string_view>> other_names;

  /// Whether a request seems to be its own, which is told to a source of another provider.
  bool (*looks_like)(const header_list& headers) = nullptr;

  result<void> (*verify)(std::span<const std::string> secrets, const envelope& arrived) = nullptr;
  /// Refuses only for a missing header.
  result<parsed_webhook> (*read)(const source& from, const header_list& headers,
                                 const json_view& payload) = nullptr;

  /// Optional: what only rules ask for, and those of the facts that its payloads never give.
  event_details (*read_details)(const item_facts& facts, const json_view& payload) = nullptr;
  std::vector<fact> facts_not_given;

  /// The event that a payload seems to be of, if that can be told.
  std::optional<std::string> (*guess_event)(const json_view& payload) = nullptr;
  /// The headers that name an event and a delivery.
  header_list (*label)(std::string_view event, const std::string& delivery_id) = nullptr;
  /// The headers that prove a labelled webhook's origin. There is at least one secret.
  header_list (*sign)(std::span<const std::string> secrets, const envelope& leaving) = nullptr;
  bool signs_again = false;  ///< What `sign` gives cannot be stored, so a forwarded body needs it anew.

  /// Optional, for a provider whose secrets have a format: why this one lacks it, and a new one.
  std::optional<std::string> (*secret_fault)(std::string_view secret) = nullptr;
  std::string (*make_secret)() = nullptr;

  /// Optional: how long people can have a delivery sent again under its id.
  duration redelivery_window{};
  /// Optional: what can be asked of its API.
  std::optional<api_offer> api;
};

[[nodiscard]] std::span<const provider> providers();

/// The providers whose webhooks have such headers.
[[nodiscard]] std::vector<std::string_view> likely_providers(const header_list& headers);

/// There must be one of that name.
[[nodiscard]] const provider& provider_named(std::string_view name);

}  // namespace headway::http
