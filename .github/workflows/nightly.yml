# ci/nightly, spread over runners of both architectures. Each builds clforge once, so that all of its
# shards have one program.
name: nightly

on:
  schedule:
    - cron: "17 1 * * *"
  workflow_dispatch:

permissions:
  contents: read

concurrency: nightly

env:
  CLFORGE: target/release/clforge

defaults:
  run:
    shell: bash

jobs:
  seed:
    runs-on: ubuntu-24.04
    outputs:
      seed: ${{ steps.today.outputs.seed }}
    steps:
      - id: today
        run: echo "seed=$(date +%Y%m%d)" >>"$GITHUB_OUTPUT"

  build:
    strategy:
      matrix:
        runner: [ubuntu-24.04, ubuntu-24.04-arm]
    runs-on: ${{ matrix.runner }}
    container: rust:1-bookworm
    steps:
      - uses: actions/checkout@v4
      # An artifact keeps no file's mode, and a tar file does.
      - run: make driver && tar -cf program.tar "$CLFORGE"
      - uses: actions/upload-artifact@v4
        with:
          name: program-${{ runner.arch }}
          path: program.tar

  checks:
    needs: [seed, build]
    strategy:
      fail-fast: false
      matrix:
        runner: [ubuntu-24.04, ubuntu-24.04-arm]
        shard: [1, 2, 3, 4, 5, 6, 7, 8]
    runs-on: ${{ matrix.runner }}
    container: rust:1-bookworm
    steps:
      - uses: actions/checkout@v4
      - uses: ./.github/actions/prepare
      - run: ci/setup "$GROUP" -- ci/nightly --out out --seed "$SEED" --shard "$SHARD" checks
        env:
          GROUP: ${{ runner.arch == 'X64' && 'tests' || 'riscv' }}
          SEED: ${{ needs.seed.outputs.seed }}
          SHARD: ${{ matrix.shard }}/8
      - if: ${{ !cancelled() }}
        uses: actions/upload-artifact@v4
        with:
          name: shards-${{ runner.arch }}-${{ matrix.shard }}
          path: out/shards/*/*/check.json

  rest:
    needs: build
    strategy:
      fail-fast: false
      matrix:
        stage: [bench, outside, ship]
    runs-on: ubuntu-24.04
    container: rust:1-bookworm
    steps:
      - uses: actions/checkout@v4
      - uses: ./.github/actions/prepare
      - run: make driver && ci/setup tests bench -- ci/nightly --out out ${{ matrix.stage }}
      - if: ${{ !cancelled() && matrix.stage != 'outside' }}
        uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.stage == 'ship' && 'archives' || 'bench-X64' }}
          path: out/${{ matrix.stage == 'ship' && 'archives' || 'reports' }}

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
      - uses: actions/checkout@v4
      - uses: ./.github/actions/prepare
      - uses: actions/download-artifact@v4
        with:
          pattern: shards-${{ runner.arch }}-*
          path: out/shards
          merge-multiple: true
      - uses: actions/download-artifact@v4
        with:
          pattern: bench-${{ runner.arch }}
          path: out/reports
          merge-multiple: true
      - run: ci/setup -- ci/nightly --out out merge
      - if: ${{ !cancelled() }}
        uses: actions/upload-artifact@v4
        with:
          name: reports-${{ runner.arch }}
          path: out/reports
      # Restores the reports of the last run that passed. A manual run skips this, which is how an intended change is accepted.
      - if: github.event_name == 'schedule'
        uses: actions/cache/restore@v4
        with:
          path: out/last
          key: nightly-${{ runner.arch }}-${{ github.run_id }}
          restore-keys: nightly-${{ runner.arch }}-
      - run: ci/nightly --out out compare keep
      - uses: actions/cache/save@v4
        with:
          path: out/last
          key: nightly-${{ runner.arch }}-${{ github.run_id }}

  digests:
    needs: merge
    if: ${{ !cancelled() }}
    runs-on: ubuntu-24.04
    container: rust:1-bookworm
    steps:
      - uses: actions/checkout@v4
      - uses: ./.github/actions/prepare
      - uses: actions/download-artifact@v4
        with:
          name: reports-X64
          path: x86/reports
      - uses: actions/download-artifact@v4
        with:
          name: reports-ARM64
          path: arm/reports
      - run: ci/setup -- ci/nightly --out x86 --beside arm compare

  publish:
    needs: [checks, rest, merge, digests]
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v4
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
