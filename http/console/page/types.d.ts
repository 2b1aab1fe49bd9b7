// What the console reads of the API's replies.

import type { Content } from "./dom.js";

export type State =
  "pending" | "processing" | "retryable" | "parked" | "completed" | "failed" | "superseded" | "skipped";
export type Total =
  | "queued"
  | "duplicate"
  | "reopened"
  | "deduplicated"
  | "superseded"
  | "completed"
  | "retried"
  | "failed"
  | "skipped";

export interface Blockage {
  limit?: string;
  limited_until?: string;
}

export interface Lane extends Blockage {
  name: string;
  kind: string;
  configured: boolean;
  paused: boolean;
  depth: Record<State, number>;
  totals: Record<Total, number>;
  ended: { completed: number; failed: number; skipped: number; saved: number };
  oldest_ready_ms: number | null;
  limited: Record<"paused" | "held" | "max_running" | "rate", number>;
  forge_trouble?: { cause: string; since: string };
  bot_trouble?: { cause: string; since: string };
  outage?: { cause: string; since: string; next_try_at: string };
}

export interface Activity {
  step_ms: number;
  until: string;
  totals: Record<Total, (number | null)[]>;
  waiting: (number | null)[];
}

export interface Transition {
  at: string;
  state: State;
  cause: string;
  worker?: string;
  note?: string;
  by?: string;
}

export interface Explanation {
  code: string;
  text: string;
  item?: string;
}

export interface Item {
  id: string;
  lane: string;
  key: string;
  state: State;
  attempts: number;
  received_at: string;
  history: Transition[];
  role?: string;
  source?: string;
  delivery_id?: string;
  event?: string;
  action?: string;
  head?: string;
  before?: string;
  last_completed_head?: string;
  work?: string;
  group?: string;
  ref?: string;
  base?: string;
  sender?: string;
  fork?: boolean;
  version?: string | number;
  error?: string;
  rules?: string[];
  reason?: string;
  lock?: string;
  once?: boolean;
  forced?: boolean;
  cancelled?: boolean;
  url?: string;
  verdict?: "passed" | "failed";
  output_attempts?: number[];
  worker?: string;
  lease_revision?: number;
  claim_generation?: number;
  run_id?: string;
  run_attempt?: number;
  legacy_key?: string;
  standby?: { run_id: string; run_attempt: number };
  absorbed?: number;
  subject?: string;
  from_item?: string;
  result_in?: { lane: string; key: string };
  why?: Explanation;
  kept?: Explanation;
  may_retry?: boolean;
  publication?: { id: string; state: State; error?: string };
}

export interface ItemPage {
  items: Item[];
  next: string | null;
}

export interface Ignored {
  at: string;
  lane: string;
  by: string;
  push: boolean;
  key?: string;
  delivery_id?: string;
  event?: string;
  action?: string;
  head?: string;
}

export interface Lineage extends ItemPage {
  lane: string;
  key: string;
  paused: boolean;
  focus: Item | null;
  ignored: Ignored[];
  fence?: { lease_revision: number; claim_generation: number };
  downtime?: Downtime[];
}

export interface Match {
  by: string;
  item: Item;
  status?: string;
  result?: Item["publication"];
  waits_for?: "ok" | "operator" | "lock";
}

export interface Found {
  matches: Match[];
  more: boolean;
  ignored: Ignored[];
  commit?: string;
  without_commit?: Match[];
  downtime?: Downtime[];
}

export interface Downtime {
  from: string;
  until: string;
  clean: boolean;
}

export interface Recovery {
  kind: string;
  recovered: number;
  unrecoverable: number;
  succeeded_at?: string;
  failing_since?: string;
  error?: string;
  pass_ms?: number;
  slowed_until?: string;
}

export interface Source {
  poll?: string[];
  writers_refused?: string;
  name: string;
  provider: string;
  path: string;
  lanes: string[];
  secret_in?: string;
  recovery: Recovery[];
}

/** A token without the scope `read` is told only of itself. */
export interface Server {
  token: { name: string; scopes: string[] };
  version: string;
  started_at: string;
  webhook_port: number;
  open: boolean;
  downtime: Downtime[];
  sources: Source[];
  workers: Record<string, "command" | "forward" | "forge" | "job">;
}

export interface TurnedAway {
  at: string;
  first_at: string;
  source: string;
  code: string;
  detail: string;
  count: number;
  warns: boolean;
  verified_at?: string;
  path?: string;
  delivery_id?: string;
  repository?: string;
  number?: number;
  head?: string;
}

export type Fields = Record<string, string | number | boolean | null>;

export interface Actor {
  kind: string;
  lane: string | null;
  key: string | null;
  mailbox: number;
  handled: number;
  restarts: number;
  idle_ms: number;
  state?: Record<string, Fields[string] | Fields[]>;
}

export interface ActorPage {
  actors: Actor[];
  lineages: number;
  next: string | null;
}

export interface Node {
  advertise: string;
  role: string;
  version: string;
  started_at: string;
  seen_ms: number;
}

export interface Screen {
  title: string;
  content: Content;
}

export type View = (query: Record<string, string>, server: Server) => Promise<Screen>;

export interface Limits {
  weight?: number;
  max_running?: number;
  rate?: string;
  burst?: number;
  paused?: boolean;
}

export interface Group extends Limits, Blockage {
  name: string;
  waiting: number;
  running: number;
  oldest_ready_ms: number;
  overrides: Limits;
  limit_of?: "lane" | "group";
}
