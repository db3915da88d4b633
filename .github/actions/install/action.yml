name: Install
description: Puts the project's pinned packages in .venv, and the Pulumi of the same version on the PATH.
runs:
  using: composite
  steps:
    - uses: actions/setup-python@5fda3b95a4ea91299a34e894583c3862153e4b97 # v7.0.0
      with:
        python-version: "3.11"
        cache: pip
    - id: packages
      shell: bash
      run: |
        python -m venv .venv
        .venv/bin/pip install --quiet --requirement requirements.txt
        # A project from `kubewright init` lists kubewright there. A clone holds its source.
        if [[ -d kubewright ]]; then .venv/bin/pip install --quiet --constraint requirements-dev.txt --editable '.[lab]'; fi
        echo "$PWD/.venv/bin" >>"$GITHUB_PATH"
        echo "pulumi=$(sed -n 's/^pulumi==//p' requirements.txt)" >>"$GITHUB_OUTPUT"
    - uses: pulumi/actions@8e5e406f4007fca908480587cb9893c07090f58d # v7.0.0
      with:
        pulumi-version: ${{ steps.packages.outputs.pulumi }}
