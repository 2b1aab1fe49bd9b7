extends: [recommended-strict]
rules:
  # The servers are wherever Headway runs, by default on loopback.
  no-server-example.com: off
  # Every operation refuses with the same problem document, which is its default response.
  operation-4xx-response: off
  info-license: off
  no-invalid-schema-examples: error
