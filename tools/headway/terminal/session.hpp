// What the commands that inspect and operate have in common.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "tools/headway/client/blocking.hpp"
#include "tools/headway/terminal/views.hpp"

namespace headway::terminal {

/// One command's connection, and its way of answering: as a page, or with `--json` as the API did.
class session {
public:
  using drawing = std::function<void(page&, const json_view&)>;

  session(const client::flags& where, bool json) : api_{client::find_endpoint(where)}, json_{json} {}

  client::blocking* operator->() { return &api_; }
  bool json() const { return json_; }

  /// JSON takes one line, in which control characters are escapes.
  void show(const json_view& reply, const drawing& draw) const;

  /// The item with its explanations, if there are any.
  [[nodiscard]] client::document explained(const client::document& item);

  struct lineage_meant {
    std::string key;                  ///< The text itself if it is one, or finds none.
    std::string commit;               ///< If the text names one.
    std::vector<std::string> others;  ///< Keys that it means too.
  };
  /// What a person means by something like `acme/app#7`, or a forge's URL.
  [[nodiscard]] lineage_meant lineage_for(const std::string& text, const std::string& lane);
  /// The id of the item that `explain` points out. Throws `cli::failure` unless there is just one.
  [[nodiscard]] std::string item_for(const std::string& text, const std::string& lane);

private:
  client::blocking api_;
  bool json_;
};

/// Completes a command with `--json`, `--api` and `--data`, and a `run` that calls `act`.
[[nodiscard]] cli::command with_session(cli::command declared, std::function<void(session&)> act);

/// `/v1/items/ID`, followed by `rest`.
[[nodiscard]] std::string item_path(std::string_view id, std::string_view rest = {});

/// Posts to `/v1/items/ID/VERB` for each id in turn, and says what became of the item.
/// Throws `cli::failure` at the end if any was refused.
void change_items(session& api, const std::vector<std::string>& ids, std::string_view verb,
                  const std::string& body = {});

/// A command that posts to `/v1/lanes/LANE/NAME`, and says whether the lane is paused now.
[[nodiscard]] cli::command pause_switch_command(cli::command declared);

}  // namespace headway::terminal
