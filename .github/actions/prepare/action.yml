name: prepare
description: Unpacks the program of this architecture, and gives ci/setup a conda client.
inputs:
  program:
    description: Whether the job needs the program that the job `build` made
    default: "true"
runs:
  using: composite
  steps:
    - if: inputs.program == 'true'
      uses: actions/download-artifact@v8
      with:
        name: program-${{ runner.arch }}
    - if: inputs.program == 'true'
      run: tar -xf program.tar
      shell: bash
    # The container's user is not the owner of the checkout. ci/packages clones it, for which git names its .git folder.
    - run: git config --global --add safe.directory "$PWD" && git config --global --add safe.directory "$PWD/.git"
      shell: bash
    - uses: mamba-org/setup-micromamba@v3
      with:
        init-shell: none
