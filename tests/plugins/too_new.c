/* A plugin from a later ABI than this Keel's. */
#include <keel/plugin.h>

const keel_plugin* keel_plugin_entry(void) {
  static const keel_plugin plugin = {sizeof plugin, KEEL_PLUGIN_ABI + 1, NULL, 0, sizeof(keel_host)};
  return &plugin;
}
