#pragma once

namespace headway::cli {

/// Parses the command line, runs the command that it names, and returns the exit status.
int run(int argc, char** argv);

}  // namespace headway::cli
