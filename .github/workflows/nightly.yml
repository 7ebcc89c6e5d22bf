# ci/nightly, spread over runners of both architectures. Each builds clforge once, so that all of its
# shards have one program. The release `nightly` holds the last run that passed, and so the baseline.
name: nightly

on:
  schedule:
    - cron: "17 1 * * *"
  # A manual run is not compared with the baseline, which is how an intended change is accepted.
  workflow_dispatch:
    inputs:
      smoke:
        description: Run everything at a small size, and publish nothing
        type: boolean

permissions:
  contents: read

concurrency: nightly

env:
  CLFORGE: target/release/clforge
  SIZE: ${{ inputs.smoke && '--smoke' || '' }}

defaults:
  run:
    shell: bash

jobs:
  plan:
    runs-on: ubuntu-24.04
    outputs:
      seed: ${{ steps.today.outputs.seed }}
    steps:
      - id: today
        run: echo "seed=$(date +%Y%m%d)" >>"$GITHUB_OUTPUT"
      # Only the first night may lack a baseline. A failed request must not pass for that.
      - if: github.event_name == 'schedule'
        run: |
          tags=$(gh release list --limit 1000 --json tagName --jq '.[].tagName')
          if grep -qx nightly <<<"$tags"; then gh release download nightly --pattern reports.tar.gz; fi
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
      - uses: actions/upload-artifact@v7
        with:
          name: baseline
          path: reports.tar.gz
          if-no-files-found: ignore

  build:
    strategy:
      fail-fast: false
      matrix:
        runner: [ubuntu-24.04, ubuntu-24.04-arm]
    runs-on: ${{ matrix.runner }}
    container: rust:1-bookworm
    steps:
      - uses: actions/checkout@v7
      # An artifact keeps no file's mode, and a tar file does.
      - run: make driver && tar -cf program.tar "$CLFORGE"
      - uses: actions/upload-artifact@v7
        with:
          name: program-${{ runner.arch }}
          path: program.tar
          retention-days: 7

  checks:
    needs: [plan, build]
    strategy:
      fail-fast: false
      matrix:
        runner: [ubuntu-24.04, ubuntu-24.04-arm]
        shard: [1, 2, 3, 4, 5, 6, 7, 8]
    runs-on: ${{ matrix.runner }}
    container: rust:1-bookworm
    steps:
      - uses: actions/checkout@v7
      - uses: ./.github/actions/prepare
      - run: ci/setup "$GROUP" -- ci/nightly ${SIZE:+"$SIZE"} --out out --seed "$SEED" --shard "$SHARD" checks
        env:
          GROUP: ${{ runner.arch == 'X64' && 'tests' || 'riscv' }}
          SEED: ${{ needs.plan.outputs.seed }}
          SHARD: ${{ matrix.shard }}/8
      - if: ${{ !cancelled() }}
        uses: actions/upload-artifact@v7
        with:
          name: shards-${{ runner.arch }}-${{ matrix.shard }}
          path: out/shards/*/*/check.json
          retention-days: 7

  rest:
    needs: plan
    strategy:
      fail-fast: false
      matrix:
        stage: [bench, outside, install]
    runs-on: ubuntu-24.04
    container: rust:1-bookworm
    steps:
      # ci/packages has cargo fetch from a clone of this one, which must not be shallow.
      - uses: actions/checkout@v7
        with:
          fetch-depth: 0
      - uses: ./.github/actions/prepare
        with:
          program: false
      # These stages need the driver and the sources, so ci/nightly builds the program itself.
      - run: env -u CLFORGE ci/nightly ${SIZE:+"$SIZE"} --out out --seed "$SEED" "$STAGE"
        env:
          SEED: ${{ needs.plan.outputs.seed }}
          STAGE: ${{ matrix.stage }}
      - if: ${{ !cancelled() && matrix.stage == 'bench' }}
        uses: actions/upload-artifact@v7
        with:
          name: bench-X64
          path: out/reports

  # The builds are reproducible, so each shard makes every archive, and checks its own part of them.
  ship:
    strategy:
      fail-fast: false
      matrix:
        shard: [1, 2, 3, 4]
    runs-on: ubuntu-24.04
    container: rust:1-bookworm
    steps:
      - uses: actions/checkout@v7
      - uses: ./.github/actions/prepare
        with:
          program: false
      - run: env -u CLFORGE ci/nightly ${SIZE:+"$SIZE"} --out out --shard "$SHARD" ship
        env:
          SHARD: ${{ matrix.shard }}/4
      - if: ${{ !cancelled() && matrix.shard == 1 }}
        uses: actions/upload-artifact@v7
        with:
          name: archives
          path: out/archives
          retention-days: 7

  merge:
    needs: [checks, rest]
    if: ${{ !cancelled() }}
    strategy:
      fail-fast: false
      matrix:
        runner: [ubuntu-24.04, ubuntu-24.04-arm]
    runs-on: ${{ matrix.runner }}
    container: rust:1-bookworm
    steps:
      - uses: actions/checkout@v7
      - uses: ./.github/actions/prepare
      - uses: actions/download-artifact@v8
        with:
          pattern: shards-${{ runner.arch }}-*
          path: out/shards
          merge-multiple: true
      # Unlike a name, a pattern may match nothing.
      - uses: actions/download-artifact@v8
        with:
          pattern: bench-${{ runner.arch }}
          path: out/reports
          merge-multiple: true
      - uses: actions/download-artifact@v8
        with:
          pattern: baseline
          merge-multiple: true
      - if: hashFiles('reports.tar.gz') != ''
        run: mkdir -p out/last/reports && tar -xf reports.tar.gz -C out/last/reports --strip-components 1 "reports-$RUNNER_ARCH"
      - run: ci/setup -- ci/nightly --out out merge compare page keep
      # What `keep` leaves also has the benchmarks of the other models of CPU.
      - if: ${{ !cancelled() }}
        uses: actions/upload-artifact@v7
        with:
          name: reports-${{ runner.arch }}
          path: ${{ job.status == 'success' && 'out/last/reports' || 'out/reports' }}

  digests:
    needs: merge
    if: ${{ !cancelled() }}
    runs-on: ubuntu-24.04
    container: rust:1-bookworm
    steps:
      - uses: actions/checkout@v7
      - uses: ./.github/actions/prepare
      - uses: actions/download-artifact@v8
        with:
          name: reports-X64
          path: x86/reports
      - uses: actions/download-artifact@v8
        with:
          name: reports-ARM64
          path: arm/reports
      - run: ci/setup -- ci/nightly --out x86 --beside arm compare

  publish:
    needs: [checks, rest, ship, merge, digests]
    if: ${{ !inputs.smoke }}
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v8
        with:
          pattern: "{archives,reports-*}"
      - run: |
          tar -czf archives/reports.tar.gz reports-*
          gh release delete nightly --cleanup-tag --yes || true
          gh release create nightly --prerelease --target "$GITHUB_SHA" --title Nightly \
            --notes "The library for each target, and the reports of the checks that it passed." archives/*
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
