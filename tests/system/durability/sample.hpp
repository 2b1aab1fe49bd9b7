// The stores that the releases wrote. Each has a row of every kind. `format/regenerate` makes them.
#pragma once

#include <filesystem>
#include <string>

#include "tests/support/server.hpp"

namespace headway::test {

[[nodiscard]] std::filesystem::path sample_folder(int format = 1);

/// A push to the pull request 1 of the repository with the id 42, under that name.
[[nodiscard]] std::string push_to(std::string_view repository);

/// Settings under which nothing in the sample ever expires.
[[nodiscard]] std::string sample_settings();

/// A stopped server, whose data folder is a copy of the sample.
class sample_server : public server {
public:
  explicit sample_server(int format = 1);

  /// Puts the sample back as it was when its server had `stopped` or, with rows still in the journal, was
  /// `killed`.
  void reset(const std::string& name = "stopped") const;

private:
  int format_;
};

/// The item that a delivery made.
[[nodiscard]] std::string id_of(const server& at, const std::string& delivery_id);

}  // namespace headway::test
