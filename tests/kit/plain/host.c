/* Runs the solver that it is told, from the plugins in the directory that it is told. */
#include <keel/keel.h>

#include <stdio.h>

int main(int argc, char** argv) {
  if (argc != 3) return 2;
  keel_context_config config = keel_context_defaults();
  config.devices = "cpu";
  config.plugin_path = argv[2];
  keel_context* context = NULL;
  keel_solver* solver = NULL;
  keel_status status = keel_context_create(&config, &context);
  if (status == KEEL_OK) status = keel_solver_create(context, argv[1], &solver);
  if (status == KEEL_OK) status = keel_solver_run(solver);
  printf("%s: %s\n", argv[1], status == KEEL_OK ? "done" : keel_last_error());
  keel_solver_destroy(solver);
  keel_context_destroy(context);
  return status != KEEL_OK;
}
