# Needs no Azure account and no secret, so it runs for forks too.
name: Check
on: pull_request
permissions:
  contents: read
jobs:
  rehearse:
    runs-on: ubuntu-24.04
    timeout-minutes: 20
    strategy:
      fail-fast: false
      matrix:
        stack: [dev, staging, prod]
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
      - uses: ./.github/actions/install
      - name: Build the stack on the local Azure, and see that it settles
        env:
          STACK: ${{ matrix.stack }}
        run: |
          kubewright lab up --stack "$STACK" --no-boot
          kubewright lab preview --expect-no-changes
          kubewright lab destroy
