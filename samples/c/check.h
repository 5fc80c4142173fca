#ifndef CHECK_H
#define CHECK_H

#include <keel/keel.h>

#include <stdio.h>
#include <stdlib.h>

static void check(keel_status status) {
  if (status == KEEL_OK) return;
  fprintf(stderr, "%s\n", keel_last_error());
  exit(1);
}

#endif
