export { Headway, originOf, type HeadwayOptions } from "./client.js";
export { HeadwayError } from "./connection.js";
export { Fail, Interrupted, RateLimited, Result, Retry, Skip } from "./endings.js";
export type { Handler, Run } from "./lease.js";
export type { components, operations, paths } from "./openapi.js";
export type { Item, Schemas } from "./types.js";
export type { WorkOptions } from "./worker.js";
