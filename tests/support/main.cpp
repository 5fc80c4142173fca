// Runs a suite on the back end that the environment names, or skips it if that needs a GPU and there is none.
#define DOCTEST_CONFIG_IMPLEMENT
#include "support/backend.hpp"

#include <cstdio>

int main(int argc, char** argv) {
  constexpr int skipped = 77;
  if (argc > 1 && std::string_view(argv[1]) == "--test-suite=reference" &&
      *test::setting("KEEL_REFERENCE_DIR", "") == '\0') {
    std::puts("skipped: KEEL_REFERENCE_DIR is not set");
    return skipped;
  }
  if (test::devices().find("cuda") != std::string::npos) {
    keel_context* context = nullptr;
    const keel_context_config config = keel::api::Context::on("cuda");
    if (keel_context_create(&config, &context) == KEEL_ERROR_UNAVAILABLE) {
      std::printf("skipped: %s\n", keel_last_error());
      return skipped;
    }
    keel_context_destroy(context);
  }
  return doctest::Context(argc, argv).run();
}
