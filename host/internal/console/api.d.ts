// The parts of the API's bodies that the console reads. /openapi.json describes them in full.
declare namespace Api {
  type Bytes = string | { base64: string };
  /** As Go writes it, such as "1m30s". */
  type Duration = string;
  type Time = string;
  type Role = "operator" | "admin" | "deploy" | "data" | "read";
  type Paged<Name extends string, Item> = Record<Name, Item[] | null> & { cursor?: string };

  interface Host { version: string; gateway_url: string }
  interface Token { id: string; name: string; role: Role; tenant?: string; created_by?: string; created_at?: Time; expires_at?: Time }
  interface Tenant { name: string; state: string; created_at: Time; weight: number; quota: Record<string, number | Duration>; policy: Record<string, string[] | null>; domains?: Record<string, string> }
  interface AuditEntry { at: Time; token_name: string; role: Role; operation: string; target?: Record<string, string>; outcome: string }
  interface Capability { primitive: string; backend: string; durable: boolean; shared: boolean; notifications: boolean; streaming: boolean; ranges: boolean; native_presign: boolean; limitations?: string[] }
  interface Capabilities { primitives: Capability[]; clock?: { skew: Duration; uncertainty: Duration } }
  interface Finding { check: string; severity: "ok" | "warning" | "failure"; tenant?: string; subject?: string; message: string; fix?: string }

  interface Interval { start: Time; calls: number; failures: number; p50?: Duration; p95?: Duration; p99?: Duration; backlog?: number }
  interface Activity { step: Duration; intervals: Interval[]; total: Interval }
  interface Usage { hour: Time; plugin: string; calls: number; failures: number; cpu: Duration; compile: Duration; egress_bytes: number; stored_bytes: number }
  interface LogEntry { time: Time; level: string; message: string; attrs?: { key: string; value: string }[]; plugin: string; version: number; call: string; queue?: string; job?: string; request?: string }

  interface Plugin { name: string; active_version?: number; previous_version?: number; canary_version?: number; canary_percent?: number; latest_version: number; updated_at: Time }
  interface Manifest { module: string; grants?: string[]; allow_hosts?: string[]; limits: { memory: string; timeout: Duration }; http?: { path: string; enqueue?: string }[]; job?: { queue: string }[]; schedule?: { name: string; cron: string }[]; stream?: { name: string; group: string }[]; subscribe?: { topic: string }[] }
  interface Version { plugin: string; number: number; active: boolean; canary_percent?: number; created_at: Time; manifest: Manifest; files: { name: string; digest: string; size: number }[] }

  interface QueueStats { queue: string; ready: number; delayed: number; leased: number; succeeded: number; dead: number; cancelled: number; paused: boolean; oldest_age: Duration; policy: { max_attempts?: number; backoff?: { initial?: Duration; max?: Duration }; concurrency?: number; on_dead?: string } }
  type JobState = "ready" | "delayed" | "leased" | "succeeded" | "dead" | "cancelled";
  interface Job { queue: string; id: string; state: JobState; kind?: string; priority: string; attempts: number; max_attempts: number; error?: string; errors?: { attempt: number; at: Time; error: string }[]; result?: Bytes; payload?: Bytes; checkpoint?: Bytes; progress?: string; metadata?: Record<string, string>; dedup_id?: string; concurrency_key?: string; enqueued_at: Time; visible_at?: Time; lease_until?: Time; finished_at?: Time }
  interface Schedule { name: string; cron?: string; zone?: string; at?: Time; on_outage?: string; queue: string; payload?: Bytes; kind?: string; metadata?: Record<string, string>; priority?: string; max_attempts?: number; plugin?: string; paused: boolean; next_at?: Time; last_at?: Time; last_job?: string; error?: string }

  interface Stream { name: string; model: "ack" | "commit"; partitions: number; backend: string; max_age?: Duration; created_at: Time }
  interface Partition { partition: number; lag: number; next: number; pending?: number; member?: string; paused?: string; lost?: number }
  interface Group { group: string; lag: number; partitions: Partition[] }
  interface StreamRecord { key?: Bytes; payload?: Bytes; partition: number; offset: number; id?: string; time: Time; damage?: string }

  interface Key { key: string; found: boolean; value?: Bytes; version?: number; expires_at?: Time }
  interface Blob { key: string; size: number; etag: string; modified_at: Time; sha256?: string; content_type?: string; cache_control?: string; content_disposition?: string; metadata?: Record<string, string> }
  interface Setting { key: string; value?: Bytes; updated_at?: Time; overridden?: boolean }
  interface Flag { name: string; enabled: boolean; allow?: string[]; percent?: number; variants?: { name: string; value: unknown; weight?: number }[]; off_variant?: string }

  /** The results of POST /v1/tenants/{tenant}/NOUN/VERB. */
  interface Results {
    "activity/read": Activity;
    "usage/read": Paged<"rows", Usage>;
    "logs/read": { entries: LogEntry[]; cursor: string; earlier?: string };
    "queue/queues": Paged<"queues", { name: string }>;
    "queue/stats": QueueStats;
    "queue/list": Paged<"jobs", Job>;
    "queue/status": Job;
    "queue/enqueue": { id: string; duplicate: boolean };
    "queue/cancel": { cancelled: boolean; state: JobState };
    "queue/retry": { retried: boolean };
    "queue/redrive": { count: number };
    "queue/purge": { count: number };
    "schedule/list": Paged<"schedules", Schedule>;
    "schedule/status": Schedule;
    "schedule/run": { queue: string; id: string };
    "schedule/preview": { occurrences: Time[] | null };
    "stream/list": Paged<"streams", Stream>;
    "stream/depth": Stream & { records: number; unsent?: number };
    "stream/lag": { groups: Group[] | null };
    "stream/pending": Paged<"entries", { id: string; consumer: string; idle: Duration; deliveries: number }>;
    "stream/read": Paged<"records", StreamRecord>;
    "kv/scan": Paged<"entries", Key>;
    "kv/get": Key;
    "kv/compare-and-swap": { swapped: boolean };
    "blob/list": Paged<"objects", Blob>;
    "blob/get": { found: boolean; info?: Blob; body?: Bytes };
    "config/list": Paged<"entries", Setting>;
    "flag/list": Paged<"flags", Flag>;
    "flag/get": Flag;
    "flag/evaluate": { on: boolean; variant?: string; reason: string };
    "secret/list": Paged<"secrets", { name: string; updated_at: Time; key_id: string }>;
  }
}

// TypeScript's library does not have the source text of JSON yet.
interface JSON {
  parse(text: string, reviver: (key: string, value: unknown, context: { source: string }) => unknown): any;
  rawJSON(text: string): unknown;
}
