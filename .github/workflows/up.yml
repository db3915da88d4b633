name: Update one stack
on:
  workflow_call:
    inputs:
      stack:
        type: string
        required: true
    secrets:
      PULUMI_ACCESS_TOKEN:
        required: false
jobs:
  up:
    runs-on: ubuntu-24.04
    environment: ${{ inputs.stack }}
    permissions:
      contents: read
      id-token: write
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
      - uses: ./.github/actions/install
      - name: Update
        env:
          STACK: ${{ inputs.stack }}
          ARM_USE_OIDC: "true"
          ARM_CLIENT_ID: ${{ vars.ARM_CLIENT_ID }}
          ARM_TENANT_ID: ${{ vars.ARM_TENANT_ID }}
          ARM_SUBSCRIPTION_ID: ${{ vars.ARM_SUBSCRIPTION_ID }}
          PULUMI_ACCESS_TOKEN: ${{ secrets.PULUMI_ACCESS_TOKEN }}
        # Pulumi's default follows the runner's cores, which would make pools wait for each other.
        run: pulumi up --stack "$STACK" --yes --parallel 64
