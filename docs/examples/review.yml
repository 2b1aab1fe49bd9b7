# Reviews one head of a pull request, and hands the result to Headway, which publishes it once however
# often this job is run. The runner has `headway` installed, and can reach its API port.
name: Review

on:
  workflow_dispatch:
    inputs:
      number: { required: true, description: The pull request }
      head: { required: true, description: The commit to review }
      subject: { required: false, description: The claim's subject }
      revision: { required: true, description: The claim's lease revision }
      generation: { required: true, description: The claim's generation }

permissions:
  contents: read

jobs:
  review:
    runs-on: self-hosted
    steps:
      # The reviewer comes from the default branch. The pull request is only its input: run none of it.
      - uses: actions/checkout@v4
      - uses: actions/checkout@v4
        with:
          ref: ${{ inputs.head }}
          path: change
          persist-credentials: false
      - run: ./review.sh change >review.json
      - run: headway publish review.json
        env:
          HEADWAY_API: ${{ vars.HEADWAY_API }}
          HEADWAY_TOKEN: ${{ secrets.HEADWAY_RUNNER_TOKEN }}
          HEADWAY_REPOSITORY: ${{ github.repository }}
          HEADWAY_NUMBER: ${{ inputs.number }}
          HEADWAY_SUBJECT: ${{ inputs.subject }}
          HEADWAY_LEASE_REVISION: ${{ inputs.revision }}
          HEADWAY_CLAIM_GENERATION: ${{ inputs.generation }}
