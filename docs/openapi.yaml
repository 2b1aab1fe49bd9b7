openapi: 3.1.0
info:
  title: Headway
  version: "1"
  summary: A durable webhook inbox and work queue that skips what something newer has made pointless.
  description: |
    - An answer comes only after what it says is on disk.
    - Ids, cursors and lease tokens are opaque. Limits on the length of a string count bytes.
    - In a request, an empty body is `{}`, and an optional field that is `null` is not given.
    - Later releases may add fields to replies and values to their enumerations. Ignore those that you do not know.
servers:
  - { url: "http://127.0.0.1:8081", description: The API port }
tags:
  - { name: Enqueue, description: Senders add work. }
  - { name: Work, description: "Workers claim, send heartbeats and report." }
  - { name: Items, description: "Operators look at items, and act on one." }
  - { name: Lanes, description: "Operators look at lanes, and steer them." }
  - { name: Inspect, description: What the console shows. }
  - { name: Server, description: The process and its peers. }

paths:
  /hooks/{source}:
    post:
      operationId: receiveWebhook
      tags: [Enqueue]
      summary: Take a webhook
      description: >-
        The request carries its provider's own signature, event and delivery headers in place of a token.
        The signature is checked before anything is parsed. docs/forges.md sets up `github`, `gitlab`,
        `gitea`, `bitbucket`, `bitbucket-dc`, `azure-devops` and `standard`.
      servers:
        - { url: "http://127.0.0.1:8080", description: The webhook port }
      security: []
      parameters:
        - name: source
          in: path
          required: true
          description: A configured source.
          schema: { type: string }
      requestBody:
        required: true
        content:
          application/json:
            schema: { description: The sender's payload. }
          application/x-www-form-urlencoded:
            schema:
              type: object
              required: [payload]
              properties:
                payload: { type: string, contentMediaType: application/json }
      responses:
        "202":
          description: It is on disk, or it is an event that the source ignores.
          content:
            application/json:
              schema: { $ref: "#/components/schemas/Accepted" }
        default: { $ref: "#/components/responses/Refused" }

  /v1/lanes/{lane}/items:
    post:
      operationId: enqueueItem
      tags: [Enqueue]
      summary: Add an item to a coalescing lane
      security: [{ token: [enqueue] }]
      parameters:
        - $ref: "#/components/parameters/lane"
      requestBody:
        required: true
        content:
          application/json:
            schema: { $ref: "#/components/schemas/NewItem" }
      responses:
        "202":
          description: It is on disk.
          content:
            application/json:
              schema: { $ref: "#/components/schemas/Accepted" }
        default: { $ref: "#/components/responses/Refused" }

  /v1/lanes/{lane}/publications:
    post:
      operationId: enqueuePublication
      tags: [Enqueue]
      summary: Add a review's result to a publication lane
      security: [{ token: [enqueue] }]
      parameters:
        - $ref: "#/components/parameters/lane"
      requestBody:
        required: true
        content:
          application/json:
            schema: { $ref: "#/components/schemas/NewPublication" }
      responses:
        "202":
          description: It is on disk.
          content:
            application/json:
              schema: { $ref: "#/components/schemas/Accepted" }
        default: { $ref: "#/components/responses/Refused" }

  /v1/lanes/{lane}/claim:
    post:
      operationId: claim
      tags: [Work]
      summary: Lease items that are still worth running
      security: [{ token: [work] }]
      parameters:
        - $ref: "#/components/parameters/lane"
      requestBody:
        content:
          application/json:
            schema: { $ref: "#/components/schemas/Claim" }
      responses:
        "200":
          description: A lease and its items, or a null lease if there is nothing to do.
          content:
            application/json:
              schema: { $ref: "#/components/schemas/Grant" }
        default: { $ref: "#/components/responses/Refused" }

  /v1/lanes/{lane}/leases/{lease}/heartbeat:
    post:
      operationId: heartbeat
      tags: [Work]
      summary: Renew a lease, add output, and learn what is stale or cancelled
      description: >-
        With `wait_ms` it first waits, for a third of the lease at most, until an item goes stale or is cancelled
        and no heartbeat has reported that yet. After a 409 `lease_lost`, stop the work.
      security: [{ token: [work] }]
      parameters:
        - $ref: "#/components/parameters/lane"
        - $ref: "#/components/parameters/lease"
      requestBody:
        content:
          application/json:
            schema: { $ref: "#/components/schemas/Heartbeat" }
      responses:
        "200":
          description: The lease is renewed, unless all its unfinished items are cancelled.
          content:
            application/json:
              schema: { $ref: "#/components/schemas/Renewal" }
        default: { $ref: "#/components/responses/Refused" }

  /v1/lanes/{lane}/leases/{lease}/finish:
    post:
      operationId: finish
      tags: [Work]
      summary: Report on a lease's items
      description: >-
        Repeating a report answers as before. If every report is refused, the answer is a 409 with the
        first one's code.
      security: [{ token: [work] }]
      parameters:
        - $ref: "#/components/parameters/lane"
        - $ref: "#/components/parameters/lease"
      requestBody:
        required: true
        content:
          application/json:
            schema:
              oneOf:
                - $ref: "#/components/schemas/ReportOnAll"
                - $ref: "#/components/schemas/ReportOnEach"
      responses:
        "200":
          description: What became of each report, in the request's order.
          content:
            application/json:
              schema:
                type: object
                required: [results]
                properties:
                  results:
                    type: array
                    items: { $ref: "#/components/schemas/Result" }
        default: { $ref: "#/components/responses/Refused" }

  /v1/items:
    get:
      operationId: listItems
      tags: [Items]
      summary: List items, newest first
      security: [{ token: [read] }]
      parameters:
        - $ref: "#/components/parameters/inLane"
        - name: key
          in: query
          description: The whole key, under any name that its repository has had.
          schema: { type: string }
        - name: state
          in: query
          schema: { $ref: "#/components/schemas/State" }
        - name: delivery_id
          in: query
          schema: { type: string }
        - name: legacy_key
          in: query
          schema: { type: string }
        - name: head
          in: query
          description: A head, or its beginning.
          schema: { type: string }
        - { name: group, in: query, schema: { type: string } }
        - { name: repository, in: query, description: Under any of its names., schema: { type: string } }
        - name: waiting_forks
          in: query
          description: Only the newest heads of forks, if they were skipped since nobody has allowed them.
          schema: { type: boolean, enum: [true] }
        - name: limit
          in: query
          schema: { type: integer, minimum: 1, maximum: 1000, default: 100 }
        - $ref: "#/components/parameters/cursor"
      responses:
        "200":
          description: A page, which may be short although more follow.
          content:
            application/json:
              schema:
                type: object
                required: [items, next]
                properties:
                  items:
                    type: array
                    items: { $ref: "#/components/schemas/Item" }
                  next:
                    type: [string, "null"]
                    description: "The `cursor` that goes on from here, or null at the end."
        default: { $ref: "#/components/responses/Refused" }

  /v1/items/{id}:
    get:
      operationId: getItem
      tags: [Items]
      summary: Show an item
      security: [{ token: [read] }]
      parameters:
        - $ref: "#/components/parameters/id"
      responses:
        "200":
          description: The item.
          content:
            application/json:
              schema: { $ref: "#/components/schemas/Item" }
        default: { $ref: "#/components/responses/Refused" }

  /v1/items/{id}/body:
    get:
      operationId: getItemBody
      tags: [Items]
      summary: Fetch an item's body
      security: [{ token: [read] }]
      parameters:
        - $ref: "#/components/parameters/id"
      responses:
        "200":
          description: The bytes as they arrived.
          content:
            application/json:
              schema: {}
            application/x-www-form-urlencoded:
              schema: {}
        default: { $ref: "#/components/responses/Refused" }

  /v1/items/{id}/output:
    get:
      operationId: getItemOutput
      tags: [Items]
      summary: Fetch what an attempt has written
      security: [{ token: [read] }]
      parameters:
        - $ref: "#/components/parameters/id"
        - name: attempt
          in: query
          description: One of the last five. By default the latest.
          schema: { type: integer, minimum: 1 }
      responses:
        "200":
          description: The last `keep_output` bytes of it. Empty if it has written nothing.
          headers:
            Headway-Output-Run:
              required: true
              description: Differs from one run of the item to the next. It is 0 while there is no output.
              schema: { type: integer, format: int64 }
            Headway-Output-End:
              required: true
              description: How many bytes the run has written in all.
              schema: { type: integer, format: int64 }
          content:
            text/plain:
              schema: { type: string }
        default: { $ref: "#/components/responses/Refused" }

  /v1/items/{id}/retry:
    post:
      operationId: retryItem
      tags: [Items]
      summary: Make a finished or parked item pending
      security: [{ token: [admin] }]
      parameters:
        - $ref: "#/components/parameters/id"
      requestBody:
        content:
          application/json:
            schema:
              type: object
              additionalProperties: false
              properties:
                force: { type: boolean, default: false, description: Nothing supersedes it. }
                now:
                  type: boolean
                  default: false
                  description: A waiting item is taken too, and no delay or debounce holds it.
                state:
                  $ref: "#/components/schemas/State"
                  description: The retry is refused unless the item is in this state.
      responses:
        "200":
          description: The item as it is now.
          content:
            application/json:
              schema: { $ref: "#/components/schemas/Item" }
        default: { $ref: "#/components/responses/Refused" }

  /v1/items/{id}/park:
    post:
      operationId: parkItem
      tags: [Items]
      summary: Set a waiting item aside
      security: [{ token: [admin] }]
      parameters:
        - $ref: "#/components/parameters/id"
      responses:
        "200":
          description: The item as it is now.
          content:
            application/json:
              schema: { $ref: "#/components/schemas/Item" }
        default: { $ref: "#/components/responses/Refused" }

  /v1/items/{id}/cancel:
    post:
      operationId: cancelItem
      tags: [Items]
      summary: Fail a waiting or parked item, or stop a run
      security: [{ token: [admin] }]
      parameters:
        - $ref: "#/components/parameters/id"
      requestBody:
        content:
          application/json:
            schema:
              type: object
              additionalProperties: false
              properties:
                running:
                  type: boolean
                  default: false
                  description: A leased item is taken too. It fails when its worker reports or its lease runs out.
      responses:
        "200":
          description: The item as it is now.
          content:
            application/json:
              schema: { $ref: "#/components/schemas/Item" }
        default: { $ref: "#/components/responses/Refused" }

  /v1/lanes:
    get:
      operationId: listLanes
      tags: [Lanes]
      summary: List the lanes
      security: [{ token: [read] }]
      responses:
        "200":
          description: Those that the token reaches.
          content:
            application/json:
              schema:
                type: object
                required: [lanes]
                properties:
                  lanes:
                    type: array
                    items: { $ref: "#/components/schemas/Lane" }
        default: { $ref: "#/components/responses/Refused" }

  /v1/lanes/{lane}:
    get:
      operationId: getLane
      tags: [Lanes]
      summary: Show a lane
      security: [{ token: [read] }]
      parameters:
        - $ref: "#/components/parameters/lane"
      responses:
        "200":
          description: The lane.
          content:
            application/json:
              schema: { $ref: "#/components/schemas/Lane" }
        default: { $ref: "#/components/responses/Refused" }

  /v1/lanes/{lane}/pause:
    post:
      operationId: pauseLane
      tags: [Lanes]
      summary: Stop handing out a lane's work
      security: [{ token: [admin] }]
      parameters:
        - $ref: "#/components/parameters/lane"
      responses:
        "200":
          description: The lane, which still takes work.
          content:
            application/json:
              schema: { $ref: "#/components/schemas/Lane" }
        default: { $ref: "#/components/responses/Refused" }

  /v1/lanes/{lane}/resume:
    post:
      operationId: resumeLane
      tags: [Lanes]
      summary: Hand out a paused lane's work again, and end its holds
      security: [{ token: [admin] }]
      parameters:
        - $ref: "#/components/parameters/lane"
      responses:
        "200":
          description: The lane.
          content:
            application/json:
              schema: { $ref: "#/components/schemas/Lane" }
        default: { $ref: "#/components/responses/Refused" }

  /v1/lanes/{lane}/try:
    post:
      operationId: tryBot
      tags: [Lanes]
      summary: Try a bot that is away at once, and not at `outage.next_try_at`
      security: [{ token: [admin] }]
      parameters:
        - $ref: "#/components/parameters/lane"
      responses:
        "200":
          description: The lane. The answer does not wait for the try.
          content:
            application/json:
              schema: { $ref: "#/components/schemas/Lane" }
        default: { $ref: "#/components/responses/Refused" }

  /v1/lanes/{lane}/move:
    post:
      operationId: moveLane
      tags: [Lanes]
      summary: Move the lineages of a lane that is not configured to another lane
      security: [{ token: [admin] }]
      parameters:
        - $ref: "#/components/parameters/lane"
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [to]
              additionalProperties: false
              properties:
                to: { type: string, description: A configured lane of the same kind. }
                cursor: { type: [string, "null"], description: The `next` of the pass before. }
      responses:
        "200":
          description: >-
            One pass. `eligible` and `changed` count unfinished items. `protected` counts the lineages that stay
            because they have a run, and `sample` has those runs.
          content:
            application/json:
              schema: { $ref: "#/components/schemas/Pass" }
        default: { $ref: "#/components/responses/Refused" }

  /v1/lanes/{lane}/coverage:
    get:
      operationId: getCoverage
      tags: [Lanes]
      summary: Ask whether a head of a coalescing lane is covered
      security: [{ token: [read] }]
      parameters:
        - $ref: "#/components/parameters/lane"
        - name: key
          in: query
          required: true
          schema: { type: string }
        - name: head
          in: query
          required: true
          schema: { type: string }
      responses:
        "200":
          description: >-
            A head is `covered` if its lineage has or remembers a replaceable item with it that was not superseded, or
            was a repeat. It is `current` if nothing newer covers that item, or would if it had the same work. The head
            may be shortened to seven characters.
          content:
            application/json:
              schema:
                type: object
                required: [covered, current]
                properties:
                  covered: { type: boolean }
                  current: { type: boolean }
        default: { $ref: "#/components/responses/Refused" }

  /v1/lanes/{lane}/fence:
    put:
      operationId: setFence
      tags: [Lanes]
      summary: Set a pull request's fence in a publication lane
      security: [{ token: [admin] }]
      parameters:
        - $ref: "#/components/parameters/lane"
      requestBody:
        required: true
        content:
          application/json:
            schema: { $ref: "#/components/schemas/Fence" }
      responses:
        "200":
          description: The fence as it is now.
          content:
            application/json:
              schema: { $ref: "#/components/schemas/Fence" }
        default: { $ref: "#/components/responses/Refused" }

  /v1/lanes/{lane}/import:
    post:
      operationId: importRows
      tags: [Lanes]
      summary: Move an older queue's rows into a publication lane
      security: [{ token: [admin] }]
      parameters:
        - $ref: "#/components/parameters/lane"
        - name: dry_run
          in: query
          description: Count, and store nothing.
          schema: { type: boolean, default: false }
      requestBody:
        required: true
        content:
          application/jsonl:
            schema: { type: string, description: "One JSON object a line, as in docs/publications.md. Up to 50,000." }
      responses:
        "200":
          description: How many rows were new.
          content:
            application/json:
              schema:
                type: object
                required: [imported, skipped]
                properties:
                  imported: { type: integer }
                  skipped: { type: integer, description: Rows that were imported before. }
        default: { $ref: "#/components/responses/Refused" }

  /v1/lanes/{lane}/reconcile:
    post:
      operationId: reconcileLane
      tags: [Lanes]
      summary: Retire a publication lane's duplicate and outdated items
      security: [{ token: [admin] }]
      parameters:
        - $ref: "#/components/parameters/lane"
      requestBody:
        content:
          application/json:
            schema:
              type: object
              additionalProperties: false
              properties:
                apply: { type: boolean, default: false, description: "Without it, nothing changes." }
                max_items: { type: integer, minimum: 1, maximum: 1000, default: 100 }
                cursor: { type: [string, "null"], description: The `next` of the pass before. }
      responses:
        "200":
          description: What one pass found and did.
          content:
            application/json:
              schema: { $ref: "#/components/schemas/Pass" }
        default: { $ref: "#/components/responses/Refused" }

  /v1/lanes/{lane}/retry:
    post:
      operationId: retryLane
      tags: [Lanes]
      summary: Retry a lane's failed, parked or retryable items
      security: [{ token: [admin] }]
      parameters:
        - $ref: "#/components/parameters/lane"
      requestBody:
        content:
          application/json:
            schema:
              type: object
              additionalProperties: false
              properties:
                state: { type: string, enum: [failed, parked, retryable], default: failed }
                since:
                  type: string
                  format: date-time
                  description: Only those that entered the state from then on.
                group: { type: string }
                repository: { type: string }
                skip_cancelled:
                  type: boolean
                  default: false
                  description: Leaves out the items that were cancelled.
                apply: { type: boolean, default: false, description: "Without it, nothing changes." }
                max_items:
                  type: integer
                  minimum: 1
                  maximum: 1000
                  default: 100
                  description: A pass takes more only if one lineage has more, since its items change together.
                cursor: { type: [string, "null"], description: The `next` of the pass before. }
      responses:
        "200":
          description: What one pass found and did.
          content:
            application/json:
              schema: { $ref: "#/components/schemas/Pass" }
        default: { $ref: "#/components/responses/Refused" }

  /v1/lanes/{lane}/cancel:
    post:
      operationId: cancelLane
      tags: [Lanes]
      summary: Cancel a lane's pending, retryable or parked items
      security: [{ token: [admin] }]
      parameters:
        - $ref: "#/components/parameters/lane"
      requestBody:
        content:
          application/json:
            schema:
              type: object
              additionalProperties: false
              properties:
                state: { type: string, enum: [pending, retryable, parked], default: pending }
                since:
                  type: string
                  format: date-time
                  description: Only those that entered the state from then on.
                group: { type: string }
                repository: { type: string }
                skip_cancelled:
                  type: boolean
                  default: false
                  description: Leaves out the items that were cancelled.
                apply: { type: boolean, default: false, description: "Without it, nothing changes." }
                max_items:
                  type: integer
                  minimum: 1
                  maximum: 1000
                  default: 100
                  description: A pass takes more only if one lineage has more, since its items change together.
                cursor: { type: [string, "null"], description: The `next` of the pass before. }
      responses:
        "200":
          description: What one pass found and did.
          content:
            application/json:
              schema: { $ref: "#/components/schemas/Pass" }
        default: { $ref: "#/components/responses/Refused" }

  /v1/lanes/{lane}/groups:
    get:
      operationId: listGroups
      tags: [Lanes]
      summary: List the groups that have waiting or leased items, a hold or an override
      security: [{ token: [read] }]
      parameters:
        - $ref: "#/components/parameters/lane"
        - name: sort
          in: query
          schema: { type: string, enum: [name, waiting, oldest], default: name }
        - { name: limit, in: query, schema: { type: integer, minimum: 1, maximum: 1000, default: 100 } }
        - { name: cursor, in: query, description: The `next` of the page before., schema: { type: string } }
      responses:
        "200":
          description: A page of groups.
          content:
            application/json:
              schema:
                type: object
                required: [groups, next]
                properties:
                  groups: { type: array, items: { $ref: "#/components/schemas/Group" } }
                  next: { type: [string, "null"] }
        default: { $ref: "#/components/responses/Refused" }

  /v1/lanes/{lane}/groups/{name}:
    put:
      operationId: overrideGroup
      tags: [Lanes]
      summary: Replace a group's overrides, which count above the configuration
      security: [{ token: [admin] }]
      parameters:
        - $ref: "#/components/parameters/lane"
        - { name: name, in: path, required: true, schema: { type: string, maxLength: 256 } }
      requestBody:
        content:
          application/json:
            schema: { $ref: "#/components/schemas/Limits" }
      responses:
        "200":
          description: The group as it is now.
          content:
            application/json:
              schema: { $ref: "#/components/schemas/Group" }
        default: { $ref: "#/components/responses/Refused" }
    patch:
      operationId: changeGroup
      tags: [Lanes]
      summary: Change some of a group's overrides, and leave the others as they are
      security: [{ token: [admin] }]
      parameters:
        - $ref: "#/components/parameters/lane"
        - { name: name, in: path, required: true, schema: { type: string, maxLength: 256 } }
      requestBody:
        content:
          application/json:
            schema:
              type: object
              description: Null drops an override.
              properties:
                weight: { type: [integer, "null"], minimum: 1, maximum: 1000 }
                max_running: { type: [integer, "null"], minimum: 1, maximum: 1000000 }
                rate: { type: [string, "null"] }
                burst: { type: [integer, "null"], minimum: 1, maximum: 1000000 }
                paused: { type: [boolean, "null"] }
      responses:
        "200":
          description: The group as it is now.
          content:
            application/json:
              schema: { $ref: "#/components/schemas/Group" }
        default: { $ref: "#/components/responses/Refused" }
    delete:
      operationId: resetGroup
      tags: [Lanes]
      summary: Drop a group's overrides
      security: [{ token: [admin] }]
      parameters:
        - $ref: "#/components/parameters/lane"
        - { name: name, in: path, required: true, schema: { type: string, maxLength: 256 } }
      responses:
        "200":
          description: The group as it is now.
          content:
            application/json:
              schema: { $ref: "#/components/schemas/Group" }
        default: { $ref: "#/components/responses/Refused" }

  /v1/search:
    get:
      operationId: search
      tags: [Inspect]
      summary: Find lineages
      security: [{ token: [read] }]
      parameters:
        - name: q
          in: query
          required: true
          description: >-
            A key under any name that its repository has had, `app#7`, `#7`, a forge's URL, a delivery id, an
            item's id, or four or more characters of a head. A URL with a commit in it matches only that commit.
          schema: { type: string, maxLength: 2048 }
        - $ref: "#/components/parameters/inLane"
      responses:
        "200":
          description: Up to 50 lineages.
          content:
            application/json:
              schema:
                type: object
                required: [matches, more, ignored]
                properties:
                  matches: { $ref: "#/components/schemas/Matches" }
                  more: { type: boolean, description: Whether other lineages match too. }
                  commit: { type: string, description: If the text was taken to name one. }
                  without_commit:
                    $ref: "#/components/schemas/Matches"
                    description: The lineages of the URL's pull request, if none of them has its commit.
                  ignored: { $ref: "#/components/schemas/Ignored" }
                  downtime:
                    $ref: "#/components/schemas/Downtime"
                    description: That of the last seven days, if nothing matches.
        default: { $ref: "#/components/responses/Refused" }

  /v1/lanes/{lane}/lineage:
    get:
      operationId: getLineage
      tags: [Inspect]
      summary: Explain the items of one key
      security: [{ token: [read] }]
      parameters:
        - $ref: "#/components/parameters/lane"
        - name: key
          in: query
          required: true
          schema: { type: string }
        - name: item
          in: query
          description: The id of the item to focus on.
          schema: { type: string }
        - name: limit
          in: query
          schema: { type: integer, minimum: 1, maximum: 200, default: 50 }
        - $ref: "#/components/parameters/cursor"
      responses:
        "200":
          description: The lineage, with a page of its items.
          content:
            application/json:
              schema: { $ref: "#/components/schemas/Lineage" }
        default: { $ref: "#/components/responses/Refused" }

  /v1/lanes/{lane}/activity:
    get:
      operationId: getActivity
      tags: [Inspect]
      summary: Chart a lane's recent past
      security: [{ token: [read] }]
      parameters:
        - $ref: "#/components/parameters/lane"
        - name: period
          in: query
          description: A multiple of `5m` up to `1h`, or of `1h` up to `7d`.
          schema: { type: string, default: 5m }
      responses:
        "200":
          description: The totals of each step, and the most items that waited in it.
          content:
            application/json:
              schema:
                type: object
                required: [step_ms, until, totals, waiting]
                properties:
                  step_ms: { type: integer }
                  until: { type: string, format: date-time, description: When the last step will end. }
                  totals:
                    type: object
                    propertyNames: { $ref: "#/components/schemas/Total" }
                    additionalProperties: { $ref: "#/components/schemas/Series" }
                  waiting: { $ref: "#/components/schemas/Series" }
        default: { $ref: "#/components/responses/Refused" }

  /v1/actors:
    get:
      operationId: listActors
      tags: [Inspect]
      summary: List the running actors
      security: [{ token: [read] }]
      parameters:
        - name: kind
          in: query
          schema: { $ref: "#/components/schemas/ActorKind" }
        - $ref: "#/components/parameters/inLane"
        - name: key
          in: query
          schema: { type: string }
        - name: sort
          in: query
          description: The most first, but for `key`.
          schema: { type: string, enum: [key, mailbox, handled, restarts, idle, items], default: mailbox }
        - name: limit
          in: query
          schema: { type: integer, minimum: 1, maximum: 1000, default: 100 }
        - $ref: "#/components/parameters/cursor"
        - name: detail
          in: query
          description: Adds each actor's `state`.
          schema: { type: boolean, default: false }
      responses:
        "200":
          description: The supervisor, the writer and the lanes, then a page of lineages.
          content:
            application/json:
              schema:
                type: object
                required: [actors, lineages, next]
                properties:
                  actors:
                    type: array
                    items: { $ref: "#/components/schemas/Actor" }
                  lineages: { type: integer, description: How many lineage actors are running. }
                  next:
                    type: [string, "null"]
                    description: "The `cursor` that goes on from here, or null at the end."
        default: { $ref: "#/components/responses/Refused" }

  /v1/turned-away:
    get:
      operationId: listTurnedAway
      tags: [Inspect]
      summary: List the webhooks that were refused, or ignored by every lane, since the server started
      security: [{ token: [read] }]
      responses:
        "200":
          description: Up to 80 kinds of refusal, 20 unknown paths and 100 kinds of ignored webhook, the latest first.
          content:
            application/json:
              schema:
                type: object
                required: [events]
                properties:
                  events:
                    type: array
                    items: { $ref: "#/components/schemas/TurnedAway" }
        default: { $ref: "#/components/responses/Refused" }

  /v1/server:
    get:
      operationId: getServer
      tags: [Server]
      summary: Show the caller's token, and how the server is set up
      security: [{ token: [] }]
      responses:
        "200":
          description: Any token gets `token`. The other fields need the scope `read`.
          content:
            application/json:
              schema: { $ref: "#/components/schemas/Server" }
        default: { $ref: "#/components/responses/Refused" }

  /v1/reload:
    post:
      operationId: reload
      tags: [Server]
      summary: Have this node read its configuration again
      description: >-
        The token must be for all lanes. A bad file changes nothing, and is a 400 `invalid_request` that names
        the line.
      security: [{ token: [admin] }]
      responses:
        "200":
          description: The new settings are in force.
          content:
            application/json:
              schema:
                type: object
                required: [changed, needs_restart, warnings]
                properties:
                  changed: { type: array, items: { type: string }, description: The settings that it took up. }
                  needs_restart:
                    type: array
                    items: { type: string }
                    description: Those that differ too, and keep their values until a restart.
                  warnings: { type: array, items: { type: string }, description: For people. }
        default: { $ref: "#/components/responses/Refused" }

  /v1/nodes:
    get:
      operationId: listNodes
      tags: [Server]
      summary: List the nodes that share a PostgreSQL store
      security: [{ token: [read] }]
      responses:
        "200":
          description: The nodes. A server on its own lists none.
          content:
            application/json:
              schema:
                type: object
                required: [nodes, epoch]
                properties:
                  nodes:
                    type: array
                    items: { $ref: "#/components/schemas/Node" }
                  epoch: { type: integer, description: Rises with each takeover. }
        default: { $ref: "#/components/responses/Refused" }

  /metrics:
    get:
      operationId: getMetrics
      tags: [Server]
      summary: Scrape the metrics
      security: [{ token: [metrics] }]
      responses:
        "200":
          description: Prometheus's text format.
          content:
            text/plain:
              schema: { type: string }
        default: { $ref: "#/components/responses/Refused" }

  /healthz:
    get:
      operationId: getHealth
      tags: [Server]
      summary: Ask whether the process answers
      servers:
        - { url: "http://127.0.0.1:8081", description: The API port }
        - { url: "http://127.0.0.1:8080", description: The webhook port }
      security: []
      responses:
        "200":
          description: It does.
          content:
            application/json:
              schema: { $ref: "#/components/schemas/Health" }
        default: { $ref: "#/components/responses/Refused" }

  /readyz:
    get:
      operationId: getReadiness
      tags: [Server]
      summary: Ask whether the node takes work
      servers:
        - { url: "http://127.0.0.1:8081", description: The API port }
        - { url: "http://127.0.0.1:8080", description: The webhook port }
      security: []
      responses:
        "200":
          description: It does. Once a stop has ended its runs, or while it is detached, the answer is a 503.
          content:
            application/json:
              schema: { $ref: "#/components/schemas/Health" }
        default: { $ref: "#/components/responses/Refused" }

  /openapi.yaml:
    get:
      operationId: getDescription
      tags: [Server]
      summary: Fetch this description
      security: []
      responses:
        "200":
          description: The description of the release that is running.
          content:
            application/yaml:
              schema: { type: object }
        default: { $ref: "#/components/responses/Refused" }

components:
  securitySchemes:
    token:
      type: http
      scheme: bearer
      description: It needs the operation's scope or `admin`, and the lane that the request touches.

  parameters:
    lane: { name: lane, in: path, required: true, schema: { type: string } }
    lease: { name: lease, in: path, required: true, description: From the claim., schema: { type: string } }
    id: { name: id, in: path, required: true, schema: { type: string } }
    inLane: { name: lane, in: query, description: Only this lane., schema: { type: string } }
    cursor: { name: cursor, in: query, description: The `next` of the page before., schema: { type: string } }

  responses:
    Refused:
      description: >-
        An RFC 9457 problem, whose `code` is stable. A request that got a 503 may have taken effect, so repeat
        it with the same delivery id or claim id.
      headers:
        Retry-After: { description: "With a 503, in seconds.", schema: { type: integer } }
        Allow: { description: "With a 405, the methods of the path.", schema: { type: string } }
        WWW-Authenticate:
          description: With a 401. `Signature` is for a webhook.
          schema: { type: string, enum: [Bearer, Signature] }
        Accept-Encoding: { description: With a 415., schema: { type: string, const: identity } }
      content:
        application/problem+json:
          schema: { $ref: "#/components/schemas/Problem" }

  # These give a default in words, since generators of types take a field with `default` to be required.
  schemas:
    State:
      type: string
      enum: [pending, processing, retryable, parked, completed, failed, superseded, skipped]

    Role:
      type: string
      enum: [plain, replaceable, closing, barrier]

    Outcome:
      type: string
      enum: [completed, retry, failed, superseded, release, park, skipped]

    Verdict:
      type: string
      description: What a run that completed has found. By default it has passed.
      enum: [passed, failed]

    SkipReason:
      type: string
      description: With `skipped`. The change touches none of the paths that the work is for.
      enum: [paths]

    Total:
      type: string
      enum: [queued, duplicate, reopened, deduplicated, superseded, completed, retried, failed, skipped]

    Reason:
      type: string
      description: The rule under which an item is superseded.
      enum: [newer_version, later_arrival, closed, same_head, commit_chain, below_fence, duplicate, repeat,
             while_closed, later_stage, live_head, new_base]

    Cause:
      type: string
      description: |
        - `arrived`, `imported`, `redelivered`: it was delivered, imported, or delivered again.
        - `claimed`, `reported`, `expired`: it was leased, or its lease ended.
        - `retried`, `forced`, `parked`, `cancelled`: an operator acted on it.
        - `superseded`: by the item in `by`.
        - `replaced`: it got the artifact of a fresher run. `note` names both runs.
        - `kept`: it was covered, but `verify_head` found that it has the live head.
        - `reopened_after_close`, `reopened_as_newest`: it runs again, since the older item in `by` ran after it.
        - `tried_again`: it had failed, and the head reconciler reopened it.
        - `moved`: it came from the lane in `note`. One that 0.2 moved has failed, and its copy is the item in `by`.
        - `awaited_forge`, `untrusted`: it was put off until the forge says whose it is, or skipped as a stranger's.
        - `allowed`: it is an `/ok`, or runs because of the one in `by`.
        - `lacked_lock`: it failed, since its lock could not be filled in.
        - `restored`: it has `once`, and a restore parked it.
      enum:
        [arrived, imported, claimed, reported, expired, superseded, redelivered, retried, forced,
         parked, cancelled, replaced, kept, reopened_after_close, reopened_as_newest, tried_again, moved,
         awaited_forge, untrusted, lacked_lock, restored, allowed]

    ExplanationCode:
      type: string
      description: |
        A waiting item's `why` is the first of these that applies.

        - `not_configured`: the configuration does not have its lane.
        - `covered`: a claim will supersede it, because something covers it or it is a repeat.
        - `paused`: its lane is paused.
        - `lease`: it waits for the item that its lineage is running.
        - `earlier_item`: it waits for its turn.
        - `retry_delay`, `deferred`, `debounce`: it waits out a retry delay, a delay that its sender or worker
          asked for, or the debounce.
        - `forge_away`: the forge's API has not said whether it is a stranger's.
        - `paused`, `held`, `max_running`, `rate`: it is ready, and its group or its lane is at that limit.
        - `locked`: it is ready, and another item holds its lock or is before it in line. `item` is the holder.
        - `bot_away`: it is ready, and the bot that its lane forwards to cannot be reached.
        - `busy_workers`: it is ready, other items are running, and no worker is waiting.
        - `next_claim`: it is ready, and a worker is waiting or has claimed in the last 30 s.
        - `no_worker`: it is ready, and nobody is asking.

        Other items have `running`, `stale` (running, and covered), `cancelling` (running, and told to stop),
        `expiring` (its lease has run out, and its run may still be ending), `untrusted` (skipped as a stranger's),
        or the name of their state.

        `kept` says why an item was not superseded, or why it ran out of its turn.

        - `unreadable`: its payload lacks a fact that it needs to coalesce. The text names that.
        - `overtaken`: it is a barrier that came after a later push or close had been handed out.
        - `after_close`: it is a barrier or a `once` item that was claimed for a closed pull request.
        - `unseen`: it is a barrier whose author may not have seen the run before it.
        - `reopened`: it runs again, because an older item ran after it.
        - `several_refs`: it pushed other refs too, so nothing can stand in for it.
        - `live_head`: it has the head that the forge reported to `verify_head`.
        - `forced`: an operator forced it.
        - `barrier`: a barrier between it and a newer item needs it.
        - `tied`: it and another item on the page have the same version, or no time and no commit that links them.
        - `incomparable`: its version cannot be compared with that of another item on the page.
      enum:
        [forge_away, untrusted,
         covered, paused, lease, earlier_item, retry_delay, deferred, debounce, held, max_running, rate, next_claim,
         bot_away, busy_workers, no_worker, running, stale, parked, completed, failed, superseded, tied,
         incomparable, barrier, forced, live_head, several_refs, unreadable, reopened, overtaken, not_configured, cancelling,
         expiring, skipped, locked, after_close, unseen]

    ProblemCode:
      type: string
      description: |
        - 400: `missing_header`; `invalid_json`, also for nesting deeper than 128; `invalid_request`, for a field that is
          missing, unknown, mistyped or past its limit.
        - 401: `bad_signature`, `unauthorized`. 403: `forbidden`, outside the token's scopes or lanes.
        - 404: `not_found`, also for a claim or new work in a lane that is not configured.
        - 405: `method_not_allowed`. 408: `timeout`, for a request that arrived too slowly.
        - 409: `wrong_state`, `wrong_lane_kind`; `lease_lost`, for a lease that has expired or is unknown; `not_in_lease`,
          `not_covered` and `already_finished`, for a report whose item is not in the lease, is not stale, or was
          reported with another outcome.
        - 410: `legacy_keys_closed`. 413: `too_large`. 415: `compressed`.
        - 500: `damaged`, for a stored record. 503: `unavailable`. 507: `store_full`.
      enum:
        [invalid_json, invalid_request, missing_header, bad_signature, unauthorized, forbidden,
         not_found, method_not_allowed, timeout, lease_lost, not_in_lease, not_covered,
         already_finished, wrong_state, wrong_lane_kind, legacy_keys_closed, too_large, compressed,
         damaged, unavailable, store_full]

    ActorKind:
      type: string
      enum: [supervisor, writer, lane, lineage]

    Version:
      description: How new its sender says that an item is.
      oneOf:
        - { type: integer, format: int64 }
        - { type: string, format: date-time }

    Tuple:
      type: object
      description: Which claim of a review a result comes from.
      required: [lease_revision, claim_generation]
      properties:
        lease_revision: { type: integer, format: int64 }
        claim_generation: { type: integer, format: int64 }

    Fence:
      type: object
      required: [key, lease_revision, claim_generation]
      additionalProperties: false
      properties:
        key: { type: string, examples: ["acme/app#7"] }
        lease_revision: { type: integer, format: int64 }
        claim_generation: { type: integer, format: int64 }

    NewItem:
      type: object
      required: [payload]
      additionalProperties: false
      properties:
        payload: { description: Any JSON. The worker gets its bytes untouched. }
        key:
          type: string
          minLength: 1
          maxLength: 1024
          description: "Without one, the item stands alone."
        delivery_id: { type: string, maxLength: 256, description: Makes the request safe to repeat. }
        version: { $ref: "#/components/schemas/Version" }
        head: { type: string, maxLength: 256, description: "With `before`, it orders items of one version." }
        before: { type: string, maxLength: 256 }
        role:
          $ref: "#/components/schemas/Role"
          description: "By default `replaceable` with a version, else `plain`."
        delay_ms: { type: integer, format: int64, minimum: 0, maximum: 31536000000, description: By default 0. }
        group: { type: string, maxLength: 256, description: In place of what the lane's `group` gives. }
        lock:
          type: string
          minLength: 1
          maxLength: 256
          description: "Items with the same lock never run at once, in any lanes. It is a name, and no template."
        once: { type: boolean, description: "It starts at most once, unless an operator retries it." }
        priority_ms: { $ref: "#/components/schemas/Priority" }

    NewPublication:
      type: object
      description: It needs `repository` and `number`, or a `legacy_key`, which stands for them and the run.
      required: [lease_revision, claim_generation, payload]
      additionalProperties: false
      properties:
        repository: { type: string, maxLength: 512, examples: [acme/app] }
        number: { type: integer, format: int64, minimum: 0 }
        lease_revision: { type: integer, format: int64 }
        claim_generation: { type: integer, format: int64 }
        payload: { description: Any JSON. }
        run_id: { type: [string, integer], pattern: "^[0-9]{1,30}$", minimum: 0, description: By default 0. }
        run_attempt: { type: integer, format: int64, minimum: 0, description: By default 1. }
        delivery_id: { type: string, maxLength: 256 }
        legacy_key: { type: string, examples: ["acme/app#7@publish:123:1"] }
        subject: { type: string, maxLength: 256, description: Results of other subjects never supersede it. }
        from_item: { type: string, description: The item whose run made it. }
        head: { type: string, maxLength: 256, description: That item's head. }
        group: { type: string, maxLength: 256, description: In place of what the lane's `group` gives. }
        priority_ms: { $ref: "#/components/schemas/Priority" }

    Accepted:
      type: object
      description: With `ignored`, the other fields are null. Only a publication has `fence` and `artifact`.
      required: [status, id, lane, key]
      properties:
        status: { type: string, enum: [queued, duplicate, reopened, deduplicated, superseded, ignored] }
        id: { type: [string, "null"] }
        lane: { type: [string, "null"] }
        key: { type: [string, "null"] }
        items:
          type: array
          description: For a webhook, each lane that wanted it. The other fields describe the first.
          items:
            type: object
            required: [status, id, lane, key]
            properties:
              status: { type: string, enum: [queued, duplicate, reopened] }
              id: { type: string }
              lane: { type: string }
              key: { type: string }
        fence: { $ref: "#/components/schemas/Tuple" }
        artifact:
          type: string
          enum: [kept, standing_by, dropped]
          description: Whether this payload is now the one to publish, waits for a lease to end, or is not used.

    Claim:
      type: object
      additionalProperties: false
      properties:
        worker: { type: string, maxLength: 256, description: "A name, for the item's history." }
        max_items: { type: integer, minimum: 1, maximum: 256, description: By default 1. }
        lease_ms: { type: integer, minimum: 100, maximum: 86400000, description: By default the lane's. }
        strangers:
          type: string
          enum: [run, skip]
          description: With `skip`, an item from a stranger's fork or comment ends as `skipped`. By default `run`.
        grace_ms:
          type: integer
          format: int64
          minimum: 0
          maximum: 31536000000
          description: How long the lineage stays taken after the lease has ended, unless the report comes. By default 0.
        wait_ms:
          type: integer
          minimum: 0
          maximum: 60000
          description: How long to wait for a first item. By default 0.
        claim_id:
          type: string
          maxLength: 256
          description: The same `worker` and `claim_id` get the same lease while it lives.

    Grant:
      type: object
      required: [lease, expires_in_ms, items]
      properties:
        lease: { type: [string, "null"] }
        expires_in_ms: { type: [integer, "null"] }
        lease_ms: { type: integer, description: How long each heartbeat renews it for. }
        keep_output: { type: integer, description: How many bytes of an attempt's output the lane keeps. }
        items:
          type: array
          items: { $ref: "#/components/schemas/ClaimedItem" }
        untrusted:
          type: array
          description: >-
            The first 256 items that a claim with `"strangers": "skip"` has skipped. A claim that has skipped one
            waits no longer.
          items:
            type: object
            required: [id, key, why]
            properties:
              id: { type: string }
              key: { type: string }
              why: { type: string, description: "The reason, and what would allow it." }

    Output:
      type: string
      description: Is appended to the attempt's output, of which the last `keep_output` bytes are kept.

    OutputOffset:
      type: integer
      format: int64
      minimum: 0
      description: >-
        How many bytes of UTF-8 the attempt wrote before this `output`. With it, a piece that is sent twice is
        added once.

    Link:
      type: string
      maxLength: 2048
      description: A link to the run or its result, which shows on the item.

    Heartbeat:
      type: object
      additionalProperties: false
      properties:
        wait_ms: { type: integer, minimum: 0, maximum: 60000, description: By default 0. }
        output: { $ref: "#/components/schemas/Output" }
        output_offset: { $ref: "#/components/schemas/OutputOffset" }
        url: { $ref: "#/components/schemas/Link" }
        id: { type: string, description: The item that `output` and `url` are for. By default all of the lease. }

    Renewal:
      type: object
      required: [expires_in_ms, stale, cancelled]
      properties:
        expires_in_ms: { type: integer }
        stale:
          type: array
          items: { type: string }
          description: Ids that something newer covers, and those in `cancelled`.
        cancelled:
          type: array
          items: { type: string }
          description: Ids that an operator has cancelled. Stop their work and report; any outcome fails them.
        closed:
          type: array
          items: { type: string }
          description: Those of `stale` that a close covers, if there are any.

    ReportOnAll:
      type: object
      required: [outcome]
      additionalProperties: false
      properties:
        outcome: { $ref: "#/components/schemas/Outcome" }
        error: { type: string, description: "The last 4,096 bytes are kept." }
        retry_in_ms:
          type: integer
          format: int64
          minimum: 0
          maximum: 31536000000
          description: With `retry` or `release`.
        hold: { $ref: "#/components/schemas/Hold" }
        verdict: { $ref: "#/components/schemas/Verdict" }
        reason: { $ref: "#/components/schemas/SkipReason" }
        publish: { $ref: "#/components/schemas/ReportedResult" }
        output: { $ref: "#/components/schemas/Output" }
        output_offset: { $ref: "#/components/schemas/OutputOffset" }
        url: { $ref: "#/components/schemas/Link" }

    ReportedResult:
      type: object
      description: >-
        Goes with `completed`, `failed` or `skipped`, for one item. It is published under the claim's tuple if
        and only if the item ends so. The token needs `enqueue` for that lane.
      required: [lane, payload]
      additionalProperties: false
      properties:
        lane: { type: string, description: A publication lane. }
        payload: { description: Any JSON. }
        subject: { type: string, maxLength: 256, description: By default the claim's. Empty for none. }
        repository: { type: string, description: By default the item's. }
        number: { type: integer, format: int64, minimum: 0, description: By default the item's. }

    ReportOnEach:
      type: object
      required: [results]
      additionalProperties: false
      properties:
        results:
          minItems: 1
          maxItems: 256
          type: array
          items:
            type: object
            required: [id, outcome]
            additionalProperties: false
            properties:
              id: { type: string }
              outcome: { $ref: "#/components/schemas/Outcome" }
              error: { type: string, description: "The last 4,096 bytes are kept." }
              retry_in_ms:
                type: integer
                format: int64
                minimum: 0
                maximum: 31536000000
                description: With `retry` or `release`.
              hold: { $ref: "#/components/schemas/Hold" }
              verdict: { $ref: "#/components/schemas/Verdict" }
              reason: { $ref: "#/components/schemas/SkipReason" }
              publish: { $ref: "#/components/schemas/ReportedResult" }
              output: { $ref: "#/components/schemas/Output" }
              output_offset: { $ref: "#/components/schemas/OutputOffset" }
              url: { $ref: "#/components/schemas/Link" }

    Result:
      type: object
      description: It has the new `state`, or a `code` and a `detail` if the report was refused.
      required: [id]
      properties:
        id: { type: string }
        state: { $ref: "#/components/schemas/State" }
        code: { $ref: "#/components/schemas/ProblemCode" }
        detail: { type: string }

    Item:
      type: object
      required: [id, lane, key, state, attempts, received_at, changed_at, size, history]
      properties:
        id: { type: string }
        lane: { type: string }
        key: { type: string }
        state: { $ref: "#/components/schemas/State" }
        attempts: { type: integer, description: Includes the one under way. }
        received_at: { type: string, format: date-time }
        changed_at: { type: string, format: date-time }
        size: { type: integer, description: "Of its body, in bytes." }
        history:
          type: array
          items: { $ref: "#/components/schemas/Change" }
        role: { $ref: "#/components/schemas/Role" }
        source: { type: string }
        delivery_id: { type: string }
        event: { type: string }
        action: { type: string }
        repository: { type: string }
        number: { type: integer, format: int64 }
        head: { type: string }
        before: { type: string }
        ref: { type: string, description: "The ref that was pushed, or a pull request's branch." }
        base: { type: string, description: The branch that a pull request is to be merged into. }
        sender: { type: string }
        clone_url: { type: string, description: Of the repository that has the ref. }
        fork:
          type: boolean
          description: Whether the head is on no branch of the repository. Absent for a comment of which that is not known.
        work: { type: string, description: Only items of the same work cover each other. }
        rules: { type: array, items: { type: string }, description: The lane's rules that shaped it. }
        group: { type: string }
        priority_ms: { $ref: "#/components/schemas/Priority" }
        lock: { type: string }
        once: { type: boolean, description: "It starts at most once. Report `release` only if its work has not started." }
        unseen:
          type: boolean
          description: Of a barrier, once claimed. False only if the last run had passed before it was written.
        after_close:
          type: boolean
          description: True for a barrier or a `once` item that was claimed for a closed pull request.
        overtaken:
          type: boolean
          description: Once claimed. True for a barrier that came after something later had been handed out.
        last_completed_head:
          type: string
          description: When it was claimed, the head that had passed last with its work, unless a close had completed since.
        version: { $ref: "#/components/schemas/Version" }
        worker: { type: string, description: While it is leased. }
        not_before: { type: string, format: date-time }
        forced: { type: boolean }
        cancelled: { type: boolean, description: "True if it was cancelled, also while its run is ending." }
        url: { $ref: "#/components/schemas/Link" }
        verdict: { $ref: "#/components/schemas/Verdict" }
        output_attempts:
          type: array
          items: { type: integer }
          description: The last five runs, whose output is kept. Their numbers go on when a retry starts `attempts` again.
        error: { type: string }
        superseded_by: { type: string, description: Its successor's id. }
        reason:
          description: Why it was superseded or skipped. It is `untrusted` if it was skipped as a stranger's.
          oneOf:
            - $ref: "#/components/schemas/Reason"
            - $ref: "#/components/schemas/SkipReason"
            - { type: string, const: untrusted }
        lease_revision: { type: integer, format: int64 }
        claim_generation: { type: integer, format: int64 }
        run_id: { type: string }
        run_attempt: { type: integer, format: int64 }
        legacy_key: { type: string }
        subject: { type: string, description: "A publication's. In a claim of other work, that of its result." }
        from_item: { type: string, description: The item whose run made this publication. }
        absorbed: { type: integer, format: int64, description: Other deliveries of this publication's tuple. }
        result_in:
          type: object
          description: Where the result that came with its report has gone.
          required: [lane, key]
          properties:
            lane: { type: string }
            key: { type: string }
        standby:
          type: object
          description: The run whose artifact waits for the lease to end.
          required: [run_id, run_attempt]
          properties:
            run_id: { type: string }
            run_attempt: { type: integer, format: int64 }

    Change:
      type: object
      description: One of an item's last 32 changes.
      required: [at, state, cause]
      properties:
        at: { type: string, format: date-time }
        state: { $ref: "#/components/schemas/State" }
        cause: { $ref: "#/components/schemas/Cause" }
        worker: { type: string }
        note: { type: string }
        by: { type: string, description: The id of the item that caused it. }

    ClaimedItem:
      allOf:
        - $ref: "#/components/schemas/Item"
        - type: object
          required: [payload, headers]
          properties:
            payload: { description: The JSON that was sent. }
            headers: { type: object, additionalProperties: { type: string }, description: The provider's. }
            lane_subject: { type: string, description: The lane's `subject` setting. }

    ExplainedItem:
      allOf:
        - $ref: "#/components/schemas/Item"
        - type: object
          required: [why, may_retry]
          properties:
            may_retry: { type: boolean, description: False if a retry would be refused. }
            publication:
              type: object
              description: The item that stands for its result, in the lane of `result_in`.
              required: [id, state]
              properties:
                id: { type: string }
                state: { $ref: "#/components/schemas/State" }
                error: { type: string }
            why: { $ref: "#/components/schemas/Explanation" }
            kept: { $ref: "#/components/schemas/Explanation" }

    Explanation:
      type: object
      required: [code, text]
      properties:
        code: { $ref: "#/components/schemas/ExplanationCode" }
        text: { type: string, description: For people. It may change between releases. }
        item: { type: string, description: The other item that the text names. }
        until: { type: string, format: date-time, description: The end of a timed wait. }

    Matches:
      type: array
      items:
        type: object
        required: [by, item]
        properties:
          by: { type: string, enum: [key, delivery_id, head, id] }
          item:
            $ref: "#/components/schemas/Item"
            description: For a key, its lineage's `focus`. For a head, the run of that commit.
          status: { type: string, description: "What its commit is to show, if the lane has `status`." }
          result:
            type: object
            description: The publication of its result, such as a job's comment.
            required: [id, state]
            properties: { id: { type: string }, state: { type: string }, error: { type: string } }
          waits_for:
            type: string
            enum: [ok, operator, lock]
            description: Its fork's head needs a writer's `/ok` or an operator, or another item has its lock.

    Ignored:
      type: array
      description: Up to 20 pushes and 20 other webhooks that a lane has ignored, the latest first.
      items:
        type: object
        required: [at, lane, by, push, source]
        properties:
          at: { type: string, format: date-time }
          lane: { type: string }
          by: { type: string, description: "The rule or the setting, for people." }
          push: { type: boolean, description: "It moved a head, or would have been replaceable or closing." }
          source: { type: string }
          key: { type: string, description: The one that it would have had. }
          delivery_id: { type: string }
          event: { type: string }
          action: { type: string }
          head: { type: string }

    Lineage:
      type: object
      required: [lane, key, paused, focus, items, ignored, next]
      properties:
        lane: { type: string }
        key: { type: string }
        paused: { type: boolean }
        fence: { $ref: "#/components/schemas/Tuple" }
        focus:
          description: The item asked for, if the lineage has it. Or else the newest push that is not superseded.
          oneOf:
            - $ref: "#/components/schemas/ExplainedItem"
            - type: "null"
        items:
          type: array
          description: Newest first.
          items: { $ref: "#/components/schemas/ExplainedItem" }
        ignored: { $ref: "#/components/schemas/Ignored" }
        downtime:
          $ref: "#/components/schemas/Downtime"
          description: That since its latest webhook, if a later push may have been missed.
        next:
          type: [string, "null"]
          description: "The `cursor` that goes on from here, or null at the end."

    Lane:
      type: object
      required: [name, kind, configured, paused, depth, totals, ended, oldest_ready_ms, limited]
      properties:
        name: { type: string }
        kind: { type: string, enum: [coalescing, publication] }
        configured:
          type: boolean
          description: False for a lane that is there only because it has items. It takes and hands out nothing.
        paused: { type: boolean }
        depth:
          type: object
          propertyNames: { $ref: "#/components/schemas/State" }
          additionalProperties: { type: integer, format: int64 }
        totals:
          type: object
          propertyNames: { $ref: "#/components/schemas/Total" }
          additionalProperties: { type: integer, format: int64 }
        ended:
          type: object
          description: Items by how they have ended. One that was reopened counts only where it stands now.
          required: [completed, failed, skipped, saved]
          properties:
            completed: { type: integer, format: int64 }
            failed: { type: integer, format: int64 }
            skipped: { type: integer, format: int64 }
            saved: { type: integer, format: int64, description: Superseded or deduplicated. }
        oldest_ready_ms: { type: integer, format: int64, description: 0 if nothing is ready. }
        limit: { type: string, enum: [held, max_running, rate], description: That the whole lane is at. }
        limited_until: { type: string, format: date-time }
        limited:
          type: object
          description: Waiting items, by the limit that their group or the lane is at.
          propertyNames: { enum: [paused, held, max_running, rate] }
          additionalProperties: { type: integer, format: int64 }
        outage:
          type: object
          description: Present while the bot that the lane forwards to cannot be reached.
          required: [cause, since, next_try_at]
          properties:
            cause: { type: string }
            since: { type: string, format: date-time }
            next_try_at: { type: string, format: date-time }
        forge_trouble:
          type: object
          description: Present while the lane cannot write statuses or comments to some repository.
          required: [cause, since]
          properties:
            cause: { type: string, description: It names the permission that is lacking. }
            since: { type: string, format: date-time }
        bot_trouble:
          type: object
          description: Present while the bot can be reached, but answers with errors of its own or not at all.
          required: [cause, since]
          properties:
            cause: { type: string }
            since: { type: string, format: date-time }

    Priority:
      type: integer
      minimum: -86400000
      maximum: 86400000
      description: Moves the item's place that much earlier within its group, or later if it is negative.

    Hold:
      type: string
      enum: [group, lane]
      description: With `retry_in_ms`. Nothing of that is handed out until then, for 24 hours at most.

    Limits:
      type: object
      properties:
        weight: { type: integer, minimum: 1, maximum: 1000 }
        max_running: { type: integer, minimum: 1, maximum: 1000000 }
        rate: { type: string, examples: [20/1h] }
        burst: { type: integer, minimum: 1, maximum: 1000000 }
        paused: { type: boolean }

    Group:
      description: With the limits that are in force.
      allOf:
        - $ref: "#/components/schemas/Limits"
        - type: object
          required: [name, waiting, running, oldest_ready_ms, overrides]
          properties:
            name: { type: string, description: Empty for the lineages that have no group. }
            waiting: { type: integer }
            running: { type: integer }
            oldest_ready_ms: { type: integer, description: "The longest wait, also behind its own lineage's run." }
            overrides: { $ref: "#/components/schemas/Limits" }
            limit: { type: string, enum: [paused, held, max_running, rate], description: That it or its lane is at. }
            limit_of: { type: string, enum: [group, lane] }
            limited_until: { type: string, format: date-time }

    Pass:
      description: With an item's id as its `cursor`, a first pass of `retry` or `cancel` leaves out that item and all newer ones.
      type: object
      required: [eligible, changed, protected, sample, next]
      properties:
        eligible: { type: integer, description: How many items it would change. }
        changed: { type: integer, description: How many it did. }
        protected: { type: integer, description: How many it would have changed but for a lease. }
        sample:
          maxItems: 10
          type: array
          items:
            type: object
            required: [id, key]
            properties:
              id: { type: string }
              key: { type: string }
              legacy_key: { type: string }
              reason: { $ref: "#/components/schemas/Reason" }
        next:
          type: [string, "null"]
          description: "The `cursor` that goes on from here, or null at the end."

    Series:
      type: array
      description: Sixty steps, oldest first. Those in which the server was not running are null.
      items: { type: [integer, "null"] }

    Actor:
      type: object
      required: [kind, lane, key, mailbox, handled, restarts, idle_ms]
      properties:
        kind: { $ref: "#/components/schemas/ActorKind" }
        lane: { type: [string, "null"] }
        key: { type: [string, "null"] }
        mailbox: { type: integer }
        handled: { type: integer, format: int64 }
        restarts: { type: integer }
        idle_ms: { type: integer, format: int64 }
        items: { type: integer, description: Of a lineage. }
        leased: { type: boolean, description: Of a lineage. }
        state: { type: object, description: Its fields may change between releases. }

    Downtime:
      type: array
      description: When the server was down, the latest first.
      maxItems: 10
      items:
        type: object
        required: [from, until, clean]
        properties:
          from: { type: string, format: date-time }
          until: { type: string, format: date-time }
          clean: { type: boolean, description: "If not, the server died, and `from` is when it was last known to run." }

    TurnedAway:
      type: object
      description: Webhooks that are alike share an entry. All but `first_at` and `count` are of the latest.
      required: [at, first_at, source, code, detail, count, warns]
      properties:
        at: { type: string, format: date-time }
        first_at: { type: string, format: date-time }
        source: { type: string, description: Empty if the path named none. }
        code:
          oneOf:
            - $ref: "#/components/schemas/ProblemCode"
            - { type: string, const: ignored }
        detail: { type: string, description: For people. }
        count: { type: integer, format: int64 }
        warns: { type: boolean, description: Whether somebody should still look into it. }
        verified_at: { type: string, format: date-time, description: When a right signature followed the wrong one. }
        path: { type: string, description: Of a refused webhook. The fields below are of an ignored one. }
        delivery_id: { type: string }
        event: { type: string }
        action: { type: string }
        repository: { type: string }
        number: { type: integer, format: int64 }
        head: { type: string }

    Scope:
      type: string
      enum: [enqueue, work, read, metrics, admin]

    Server:
      type: object
      required: [token]
      properties:
        token:
          type: object
          required: [name, scopes, lanes]
          properties:
            name: { type: string }
            scopes: { type: array, items: { $ref: "#/components/schemas/Scope" } }
            lanes: { type: [array, "null"], items: { type: string }, description: Null for all. }
        version: { type: string }
        started_at: { type: string, format: date-time }
        webhook_port: { type: integer }
        open: { type: boolean, description: Whether it runs with `--open`. }
        downtime: { $ref: "#/components/schemas/Downtime" }
        sources:
          type: array
          description: Those that feed a lane which the token reaches.
          items: { $ref: "#/components/schemas/Source" }
        workers:
          type: object
          description: The workers inside the server, by lane.
          additionalProperties: { type: string, enum: [command, forward, forge, job] }

    Source:
      type: object
      required: [name, provider, path, lanes, recovery]
      properties:
        name: { type: string }
        provider: { type: string, examples: [github, gitlab, gitea, bitbucket, bitbucket-dc, azure-devops, standard] }
        path: { type: string, description: On the webhook port. }
        lanes: { type: array, items: { type: string } }
        secret_in: { type: string, description: "With `admin`, the file or variable that has its secret." }
        writers_refused: { type: string, description: "Why its forge refuses to say who may push, while it does." }
        recovery:
          type: array
          description: The chores that ask its forge for missed deliveries or heads.
          items:
            type: object
            required: [kind, recovered, unrecoverable]
            properties:
              kind: { $ref: "#/components/schemas/RecoveryKind" }
              recovered: { type: integer, format: int64, description: Since the server started. }
              unrecoverable: { type: integer, format: int64, description: Those that the forge has not kept whole. }
              succeeded_at: { type: string, format: date-time }
              failing_since: { type: string, format: date-time }
              error: { type: string, description: While it is failing. }
              pass_ms: { type: integer, format: int64, description: How long the last pass for heads took. }
              slowed_until:
                type: string
                format: date-time
                description: It rests until then, to stay within the forge's rate limit.
        poll:
          type: array
          description: The repositories that it polls, if it does.
          items: { type: string }

    RecoveryKind:
      type: string
      enum: [deliveries, heads]

    Node:
      type: object
      required: [advertise, role, version, started_at, seen_ms]
      properties:
        advertise: { type: string, description: Where the other nodes reach it. }
        role: { type: string, enum: [active, standby, lost] }
        version: { type: string }
        started_at: { type: string, format: date-time }
        seen_ms: { type: integer, format: int64, description: How long ago it was last seen. }

    Health:
      type: object
      required: [status, role]
      properties:
        status: { type: string, const: ok }
        role: { type: string, enum: [active, standby, detached] }

    Problem:
      type: object
      required: [type, title, status, code, detail]
      properties:
        type: { type: string }
        title: { type: string }
        status: { type: integer }
        code: { $ref: "#/components/schemas/ProblemCode" }
        detail: { type: string, description: For people. }
