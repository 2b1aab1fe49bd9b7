#pragma once

#include <filesystem>

namespace headway::test {

/// A new folder that is removed, with all that it holds, when this goes.
class temp_folder {
public:
  temp_folder();
  ~temp_folder();
  temp_folder(const temp_folder&) = delete;
  temp_folder& operator=(const temp_folder&) = delete;

  const std::filesystem::path& path() const { return path_; }

private:
  std::filesystem::path path_;
};

}  // namespace headway::test
