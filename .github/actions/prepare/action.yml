name: prepare
description: Unpacks the program of this architecture, and gives ci/setup a conda client.
runs:
  using: composite
  steps:
    - uses: actions/download-artifact@v4
      with:
        name: program-${{ runner.arch }}
    - run: tar -xf program.tar && git config --global --add safe.directory "$PWD"
      shell: bash
    - uses: mamba-org/setup-micromamba@v2
      with:
        init-shell: none
