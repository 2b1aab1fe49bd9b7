#include "tools/headway/cli/program.hpp"
#include "tools/headway/worker/keeper/program.hpp"

int main(int argc, char** argv) {
  if (argc == 2 && argv[1] == headway::worker::keeper_argument) return headway::worker::keep_runs();
  headway::worker::hide_environment();
  return headway::cli::run(argc, argv);
}
