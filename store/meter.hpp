#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

namespace headway::store {

/// Hears how far a long task has got. This one tells nobody.
class meter {
public:
  virtual ~meter() = default;

  /// Ends the step before it. `what` is such as "copying rows".
  virtual void begin(std::string_view /*what*/, std::optional<std::int64_t> /*total*/) {}
  virtual void advance(std::int64_t /*count*/) {}
};

}  // namespace headway::store
