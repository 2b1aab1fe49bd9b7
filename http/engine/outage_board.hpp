#pragma once

#include <map>
#include <mutex>
#include <optional>
#include <string>

#include "actors/rules/explain.hpp"

namespace headway::http {

/// Where a lane's forwarder says that its bot is away, and hears that an operator wants it tried again. A
/// lane that writes to a forge says here that it cannot. Safe on any thread.
class outage_board {
public:
  /// Begins an outage, or goes on with the one that has begun.
  void note(const lane_name& lane, std::string cause, time_point now, duration next_try_in);
  void end(const lane_name& lane);
  [[nodiscard]] std::optional<rules::outage> find(const lane_name& lane) const;

  /// The bot can be reached, but answers with errors of its own or not at all. An empty cause ends that.
  struct trouble {
    std::string cause;
    time_point since;
    std::string source;  ///< Of a lane that writes to a forge.
    std::string needs;   ///< The permission that its credentials lack, if that is the trouble.
  };
  void set_trouble(const lane_name& lane, std::optional<trouble> now);
  void note_trouble(const lane_name& lane, std::string cause, time_point now);
  [[nodiscard]] std::optional<trouble> trouble_in(const lane_name& lane) const;

  /// Asks for a try at once, if there is an outage.
  void hurry(const lane_name& lane);
  /// True once for each such wish.
  [[nodiscard]] bool take_hurry(const lane_name& lane);

private:
  struct entry {
    rules::outage away;
    bool hurried = false;
  };

  mutable std::mutex mutex_;
  std::map<lane_name, entry> entries_;
  std::map<lane_name, trouble> troubles_;
};

}  // namespace headway::http
