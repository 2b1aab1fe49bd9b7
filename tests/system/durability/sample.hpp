// The stores that the release of format 1 wrote. Each has a row in every table.
// `format/regenerate` makes them.
#pragma once

#include <filesystem>
#include <string>

#include "tests/support/server.hpp"

namespace headway::test {

[[nodiscard]] std::filesystem::path sample_folder();

/// Settings under which nothing in the sample ever expires.
[[nodiscard]] std::string sample_settings();

/// A stopped server, whose data folder is a copy of the sample.
class sample_server : public server {
public:
  sample_server();

  /// Puts the sample back as it was when its server had `stopped` or, with rows still in the journal, was
  /// `killed`.
  void reset(const std::string& name = "stopped") const;
};

/// The item that a delivery made.
[[nodiscard]] std::string id_of(const server& at, const std::string& delivery_id);

}  // namespace headway::test
