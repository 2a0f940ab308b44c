# Fails when the newest version of a client no longer does what a row of its target says.
name: Clients

on:
  schedule:
    - cron: "17 5 * * 1"
  workflow_dispatch:

permissions:
  contents: read

jobs:
  newest:
    runs-on: ubuntu-24.04
    timeout-minutes: 45
    container:
      image: rust:1.95-bookworm
      # The clients run in a network namespace of their own.
      options: --privileged
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-node@v5
        with:
          node-version: 22
      - run: apt-get update -qq && apt-get install -y -qq --no-install-recommends iproute2 python3-venv
      - run: cargo xtask clients --newest
