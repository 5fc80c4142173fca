/* A host that loads Keel at run time, as MATLAB and Python do: it unloads and reloads the library, and exits
 * with handles alive. It prints nothing unless that fails, so any output is Keel's. */
#define _POSIX_C_SOURCE 200809L
#include <keel/keel.h>

#include <dlfcn.h>
#include <math.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>

static void* library;

#define CALL(name, ...) (__extension__(__typeof__(&name)) dlsym(library, #name))(__VA_ARGS__)

static void require(int holds, const char* what) {
  if (holds) return;
  fprintf(stderr, "%s failed: %s\n", what, library != NULL ? CALL(keel_last_error, ) : dlerror());
  _Exit(1);
}

typedef struct Handles {
  keel_context* context;
  keel_solver* solver;
} Handles;

static Handles prepared(const char* devices) {
  static const char* const settings[][2] = {{"Nx", "24"},
                                            {"Ny", "24"},
                                            {"dx", "1e-4"},
                                            {"Nt", "8"},
                                            {"c0", "1500"},
                                            {"rho0", "1000"},
                                            {"p_source_index", "300"},
                                            {"p_source_input", "1"}};
  keel_context_config config = keel_context_defaults();
  config.devices = devices;
  Handles made;
  require(CALL(keel_context_create, &config, &made.context) == KEEL_OK, "making a context");
  require(CALL(keel_solver_create, made.context, "ultrasound", &made.solver) == KEEL_OK, "making a solver");
  for (size_t i = 0; i < sizeof settings / sizeof *settings; ++i)
    require(CALL(keel_solver_set_text, made.solver, settings[i][0], settings[i][1]) == KEEL_OK, "a setting");
  require(CALL(keel_solver_prepare, made.solver) == KEEL_OK, "prepare");
  return made;
}

static float pressure(Handles handles) {
  static const int64_t shape[] = {24, 24};
  float field[24 * 24];
  const keel_tensor tensor = keel_tensor_of(field, KEEL_FLOAT32, 2, shape);
  require(CALL(keel_solver_run, handles.solver) == KEEL_OK, "the run");
  require(CALL(keel_solver_read_output, handles.solver, "p_final", &tensor) == KEEL_OK, "reading");
  return field[301];
}

static void destroy(Handles handles) {
  CALL(keel_context_destroy, handles.context);
  CALL(keel_solver_destroy, handles.solver);
}

static Handles kept;

/* Registered before Keel was loaded, so it runs after the destructors of Keel, its plugins and CUDA. */
static void destroy_at_exit(void) { destroy(kept); }

int main(int argc, char** argv) {
  if (argc != 3) return 2;
  atexit(destroy_at_exit);
  float first = 0;
  for (int round = 0; round < 3; ++round) {
    if (library != NULL) dlclose(library);
    library = dlopen(argv[1], RTLD_NOW | RTLD_LOCAL);
    require(library != NULL, "loading");
    const Handles handles = prepared(argv[2]);
    const float found = pressure(handles);
    if (round == 0) first = found;
    require(found == first && fabsf(found) > 0, "getting the same result");
    /* The second round's handles are never destroyed. */
    if (round == 0) destroy(handles);
    kept = handles;
  }
  for (int signal = 1; signal < 32; ++signal) {
    struct sigaction action;
    sigaction(signal, NULL, &action);
#ifndef __SANITIZE_ADDRESS__
    require(action.sa_handler == SIG_DFL || action.sa_handler == SIG_IGN, "leaving signals alone");
#endif
  }
  return 0;
}
