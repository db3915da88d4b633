apiVersion: v1
type: postrenderer/v1
name: patch
version: 1.0.0
runtime: subprocess
runtimeConfig:
  # Through bash, because no program can be started from /run.
  platformCommand:
    - command: bash
      args: ["${HELM_PLUGIN_DIR}/patch.sh"]
