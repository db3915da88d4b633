name: Preview
on: pull_request
permissions: {}
jobs:
  preview:
    # A preview runs the pull request's code with the stack's state, which holds the cluster's keys.
    if: github.event.pull_request.head.repo.full_name == github.repository && github.event.pull_request.user.login != 'dependabot[bot]'
    runs-on: ubuntu-24.04
    timeout-minutes: 20
    strategy:
      fail-fast: false
      matrix:
        stack: [dev, staging, prod]
    environment: ${{ matrix.stack }}-preview
    concurrency:
      group: preview-${{ matrix.stack }}-${{ github.event.number }}
      cancel-in-progress: true
    permissions:
      contents: read
      id-token: write
      pull-requests: write
    env:
      STACK: ${{ matrix.stack }}
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
      - uses: ./.github/actions/install
      - name: Preview
        id: preview
        env:
          ARM_USE_OIDC: "true"
          ARM_CLIENT_ID: ${{ vars.ARM_CLIENT_ID }}
          ARM_TENANT_ID: ${{ vars.ARM_TENANT_ID }}
          ARM_SUBSCRIPTION_ID: ${{ vars.ARM_SUBSCRIPTION_ID }}
          PULUMI_ACCESS_TOKEN: ${{ secrets.PULUMI_ACCESS_TOKEN }}
        run: pulumi preview --stack "$STACK" --json >preview.json
      - name: Comment
        if: ${{ !cancelled() && steps.preview.outcome != 'skipped' }}
        env:
          GH_TOKEN: ${{ github.token }}
          NUMBER: ${{ github.event.number }}
        run: |
          export MARK="<!-- kubewright preview of $STACK -->"
          echo "$MARK" >comment.md
          kubewright summary preview.json >>comment.md || echo "The preview of $STACK did not run. See its log." >>comment.md
          cat comment.md >>"$GITHUB_STEP_SUMMARY"
          issues=repos/$GITHUB_REPOSITORY/issues
          earlier=$(gh api --paginate "$issues/$NUMBER/comments" \
            --jq '.[] | select(.user.login == "github-actions[bot]" and (.body | startswith(env.MARK))) | .id' | tail -n 1)
          if [[ -n $earlier ]]; then
            gh api --silent --method PATCH "$issues/comments/$earlier" --field body=@comment.md
          else
            gh api --silent "$issues/$NUMBER/comments" --field body=@comment.md
          fi
