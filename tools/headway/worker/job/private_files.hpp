#pragma once

#include <filesystem>
#include <vector>

namespace headway::worker {

/// What not every user may read in a folder, outermost only. It blocks, and is safe on any thread. A folder
/// as large as `/usr` is searched at most once a minute, so some of the paths may be gone.
[[nodiscard]] std::vector<std::filesystem::path> private_files_in(const std::filesystem::path& folder);

}  // namespace headway::worker
