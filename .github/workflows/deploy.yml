name: Deploy
on:
  push:
    branches: [main]
  workflow_dispatch:
permissions:
  contents: read
  id-token: write
# An update that has begun is never cancelled. The next one waits.
concurrency:
  group: deploy
  cancel-in-progress: false
jobs:
  dev:
    if: github.ref == 'refs/heads/main'
    uses: ./.github/workflows/up.yml
    with:
      stack: dev
    secrets: inherit
  staging:
    needs: dev
    uses: ./.github/workflows/up.yml
    with:
      stack: staging
    secrets: inherit
  prod:
    needs: staging
    uses: ./.github/workflows/up.yml
    with:
      stack: prod
    secrets: inherit
