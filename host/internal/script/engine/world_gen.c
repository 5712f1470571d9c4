// Code generated from wit/ by `go generate ./abi`. DO NOT EDIT.

#include "engine.h"

static Type t0 = {ENUM, 1, 1, 1, 0, 4, (Member[]){{"debug", 0, 1}, {"info", 0, 1}, {"warn", 0, 1}, {"error", 0, 1}, {0}}};
static Type t1 = {STRING, 8, 0, 2, 0, 0, (Member[]){{0}}};
static Type t2 = {RECORD, 16, 0, 4, 0, 2, (Member[]){{"key", &t1, 0}, {"value", &t1, 8}, {0}}};
static Type t3 = {LIST, 8, 0, 2, &t2, 0, (Member[]){{0}}};
static Type t4 = {RECORD, 20, 0, 5, 0, 3, (Member[]){{"level", &t0, 0}, {"message", &t1, 4}, {"attrs", &t3, 12}, {0}}};
static Type t5 = {ENUM, 1, 1, 1, 0, 10, (Member[]){{"invalid", 0, 1}, {"not-found", 0, 1}, {"precondition", 0, 1}, {"limit", 0, 1}, {"denied", 0, 1}, {"not-configured", 0, 1}, {"throttled", 0, 1}, {"unavailable", 0, 1}, {"uncertain", 0, 1}, {"internal", 0, 1}, {0}}};
static Type t6 = {BOOLEAN, 1, 0, 1, 0, 0, (Member[]){{0}}};
static Type t7 = {DURATION, 8, 0, 1, 0, 0, (Member[]){{0}}};
static Type t8 = {RECORD, 24, 0, 5, 0, 4, (Member[]){{"code", &t5, 0}, {"message", &t1, 4}, {"retryable", &t6, 12}, {"wait", &t7, 16}, {0}}};
static Type t9 = {VARIANT, 32, 1, 6, 0, 2, (Member[]){{"ok", 0, 8}, {"err", &t8, 8}, {0}}};
IMPORT("kiln:host/log@1.0.0", "write") void hostLogWrite(i32 p0, i32 p1, i32 p2, i32 p3, i32 p4, i32 p5);
static void callLogWrite(Core *flat) { hostLogWrite(flat[0].i32, flat[1].i32, flat[2].i32, flat[3].i32, flat[4].i32, flat[5].i32); }

static Type t10 = {RECORD, 8, 0, 2, 0, 1, (Member[]){{"key", &t1, 0}, {0}}};
static Type t11 = {UNSIGNED, 1, 0, 1, 0, 0, (Member[]){{0}}};
static Type t12 = {BYTES, 8, 0, 2, &t11, 0, (Member[]){{0}}};
static Type t13 = {SIGNED, 8, 0, 1, 0, 0, (Member[]){{0}}};
static Type t14 = {INSTANT, 8, 0, 1, 0, 0, (Member[]){{0}}};
static Type t15 = {OPTION, 16, 1, 2, 0, 2, (Member[]){{"none", 0, 8}, {"some", &t14, 8}, {0}}};
static Type t16 = {RECORD, 40, 0, 7, 0, 4, (Member[]){{"key", &t1, 0}, {"value", &t12, 8}, {"version", &t13, 16}, {"expiresAt", &t15, 24}, {0}}};
static Type t17 = {OPTION, 48, 1, 8, 0, 2, (Member[]){{"none", 0, 8}, {"some", &t16, 8}, {0}}};
static Type t18 = {VARIANT, 56, 1, 9, 0, 2, (Member[]){{"ok", &t17, 8}, {"err", &t8, 8}, {0}}};
IMPORT("kiln:host/kv@1.0.0", "get") void hostKvGet(i32 p0, i32 p1, i32 p2);
static void callKvGet(Core *flat) { hostKvGet(flat[0].i32, flat[1].i32, flat[2].i32); }

static Type t19 = {LIST, 8, 0, 2, &t1, 0, (Member[]){{0}}};
static Type t20 = {RECORD, 8, 0, 2, 0, 1, (Member[]){{"keys", &t19, 0}, {0}}};
static Type t21 = {LIST, 8, 0, 2, &t17, 0, (Member[]){{0}}};
static Type t22 = {VARIANT, 32, 1, 6, 0, 2, (Member[]){{"ok", &t21, 8}, {"err", &t8, 8}, {0}}};
IMPORT("kiln:host/kv@1.0.0", "get-many") void hostKvGetMany(i32 p0, i32 p1, i32 p2);
static void callKvGetMany(Core *flat) { hostKvGetMany(flat[0].i32, flat[1].i32, flat[2].i32); }

static Type t23 = {ENUM, 1, 1, 1, 0, 3, (Member[]){{"always", 0, 1}, {"if-absent", 0, 1}, {"if-present", 0, 1}, {0}}};
static Type t24 = {RECORD, 32, 0, 6, 0, 4, (Member[]){{"key", &t1, 0}, {"value", &t12, 8}, {"ttl", &t7, 16}, {"condition", &t23, 24}, {0}}};
static Type t25 = {RECORD, 16, 0, 2, 0, 2, (Member[]){{"written", &t6, 0}, {"version", &t13, 8}, {0}}};
static Type t26 = {VARIANT, 32, 1, 6, 0, 2, (Member[]){{"ok", &t25, 8}, {"err", &t8, 8}, {0}}};
IMPORT("kiln:host/kv@1.0.0", "set") void hostKvSet(i32 p0, i32 p1, i32 p2, i32 p3, i64 p4, i32 p5, i32 p6);
static void callKvSet(Core *flat) { hostKvSet(flat[0].i32, flat[1].i32, flat[2].i32, flat[3].i32, flat[4].i64, flat[5].i32, flat[6].i32); }

static Type t27 = {RECORD, 32, 0, 6, 0, 4, (Member[]){{"key", &t1, 0}, {"version", &t13, 8}, {"value", &t12, 16}, {"ttl", &t7, 24}, {0}}};
IMPORT("kiln:host/kv@1.0.0", "compare-and-swap") void hostKvCompareAndSwap(i32 p0, i32 p1, i64 p2, i32 p3, i32 p4, i64 p5, i32 p6);
static void callKvCompareAndSwap(Core *flat) { hostKvCompareAndSwap(flat[0].i32, flat[1].i32, flat[2].i64, flat[3].i32, flat[4].i32, flat[5].i64, flat[6].i32); }

static Type t28 = {VARIANT, 32, 1, 6, 0, 2, (Member[]){{"ok", &t6, 8}, {"err", &t8, 8}, {0}}};
IMPORT("kiln:host/kv@1.0.0", "delete") void hostKvDelete(i32 p0, i32 p1, i32 p2);
static void callKvDelete(Core *flat) { hostKvDelete(flat[0].i32, flat[1].i32, flat[2].i32); }

IMPORT("kiln:host/kv@1.0.0", "exists") void hostKvExists(i32 p0, i32 p1, i32 p2);
static void callKvExists(Core *flat) { hostKvExists(flat[0].i32, flat[1].i32, flat[2].i32); }

static Type t29 = {RECORD, 24, 0, 4, 0, 3, (Member[]){{"key", &t1, 0}, {"delta", &t13, 8}, {"ttl", &t7, 16}, {0}}};
static Type t30 = {VARIANT, 32, 1, 6, 0, 2, (Member[]){{"ok", &t13, 8}, {"err", &t8, 8}, {0}}};
IMPORT("kiln:host/kv@1.0.0", "increment") void hostKvIncrement(i32 p0, i32 p1, i64 p2, i64 p3, i32 p4);
static void callKvIncrement(Core *flat) { hostKvIncrement(flat[0].i32, flat[1].i32, flat[2].i64, flat[3].i64, flat[4].i32); }

IMPORT("kiln:host/kv@1.0.0", "add") void hostKvAdd(i32 p0, i32 p1, i64 p2, i64 p3, i32 p4);
static void callKvAdd(Core *flat) { hostKvAdd(flat[0].i32, flat[1].i32, flat[2].i64, flat[3].i64, flat[4].i32); }

static Type t31 = {RECORD, 16, 0, 3, 0, 2, (Member[]){{"key", &t1, 0}, {"ttl", &t7, 8}, {0}}};
IMPORT("kiln:host/kv@1.0.0", "expire") void hostKvExpire(i32 p0, i32 p1, i64 p2, i32 p3);
static void callKvExpire(Core *flat) { hostKvExpire(flat[0].i32, flat[1].i32, flat[2].i64, flat[3].i32); }

IMPORT("kiln:host/kv@1.0.0", "persist") void hostKvPersist(i32 p0, i32 p1, i32 p2);
static void callKvPersist(Core *flat) { hostKvPersist(flat[0].i32, flat[1].i32, flat[2].i32); }

static Type t32 = {SIGNED, 4, 0, 1, 0, 0, (Member[]){{0}}};
static Type t33 = {RECORD, 24, 0, 6, 0, 4, (Member[]){{"prefix", &t1, 0}, {"values", &t6, 8}, {"cursor", &t1, 12}, {"limit", &t32, 20}, {0}}};
static Type t34 = {LIST, 8, 0, 2, &t16, 0, (Member[]){{0}}};
static Type t35 = {RECORD, 16, 0, 4, 0, 2, (Member[]){{"entries", &t34, 0}, {"cursor", &t1, 8}, {0}}};
static Type t36 = {VARIANT, 32, 1, 6, 0, 2, (Member[]){{"ok", &t35, 8}, {"err", &t8, 8}, {0}}};
IMPORT("kiln:host/kv@1.0.0", "scan") void hostKvScan(i32 p0, i32 p1, i32 p2, i32 p3, i32 p4, i32 p5, i32 p6);
static void callKvScan(Core *flat) { hostKvScan(flat[0].i32, flat[1].i32, flat[2].i32, flat[3].i32, flat[4].i32, flat[5].i32, flat[6].i32); }

static Type t37 = {METADATA, 8, 0, 2, &t2, 0, (Member[]){{0}}};
static Type t38 = {ENUM, 1, 1, 1, 0, 3, (Member[]){{"normal", 0, 1}, {"high", 0, 1}, {"low", 0, 1}, {0}}};
static Type t39 = {RECORD, 96, 0, 19, 0, 12, (Member[]){{"queue", &t1, 0}, {"payload", &t12, 8}, {"id", &t1, 16}, {"kind", &t1, 24}, {"metadata", &t37, 32}, {"priority", &t38, 40}, {"delay", &t7, 48}, {"maxAttempts", &t32, 56}, {"dedupId", &t1, 60}, {"dedupWindow", &t7, 72}, {"concurrencyKey", &t1, 80}, {"concurrencyLimit", &t32, 88}, {0}}};
static Type t40 = {RECORD, 96, 0, 19, 0, 1, (Member[]){{"job", &t39, 0}, {0}}};
static Type t41 = {RECORD, 12, 0, 3, 0, 2, (Member[]){{"id", &t1, 0}, {"duplicate", &t6, 8}, {0}}};
static Type t42 = {VARIANT, 32, 1, 6, 0, 2, (Member[]){{"ok", &t41, 8}, {"err", &t8, 8}, {0}}};
IMPORT("kiln:host/queue@1.0.0", "enqueue") void hostQueueEnqueue(i32 p0, i32 p1);
static void callQueueEnqueue(Core *flat) { hostQueueEnqueue(flat[0].i32, flat[1].i32); }

static Type t43 = {LIST, 8, 0, 2, &t39, 0, (Member[]){{0}}};
static Type t44 = {RECORD, 8, 0, 2, 0, 1, (Member[]){{"jobs", &t43, 0}, {0}}};
static Type t45 = {LIST, 8, 0, 2, &t42, 0, (Member[]){{0}}};
static Type t46 = {VARIANT, 32, 1, 6, 0, 2, (Member[]){{"ok", &t45, 8}, {"err", &t8, 8}, {0}}};
IMPORT("kiln:host/queue@1.0.0", "enqueue-many") void hostQueueEnqueueMany(i32 p0, i32 p1, i32 p2);
static void callQueueEnqueueMany(Core *flat) { hostQueueEnqueueMany(flat[0].i32, flat[1].i32, flat[2].i32); }

static Type t47 = {RECORD, 32, 0, 5, 0, 4, (Member[]){{"queue", &t1, 0}, {"max", &t32, 8}, {"lease", &t7, 16}, {"wait", &t7, 24}, {0}}};
static Type t48 = {RECORD, 72, 0, 16, 0, 10, (Member[]){{"queue", &t1, 0}, {"id", &t1, 8}, {"kind", &t1, 16}, {"payload", &t12, 24}, {"metadata", &t37, 32}, {"priority", &t38, 40}, {"attempt", &t32, 44}, {"maxAttempts", &t32, 48}, {"checkpoint", &t12, 52}, {"enqueuedAt", &t14, 64}, {0}}};
static Type t49 = {RECORD, 88, 0, 19, 0, 3, (Member[]){{"job", &t48, 0}, {"receipt", &t1, 72}, {"until", &t14, 80}, {0}}};
static Type t50 = {LIST, 8, 0, 2, &t49, 0, (Member[]){{0}}};
static Type t51 = {VARIANT, 32, 1, 6, 0, 2, (Member[]){{"ok", &t50, 8}, {"err", &t8, 8}, {0}}};
IMPORT("kiln:host/queue@1.0.0", "dequeue") void hostQueueDequeue(i32 p0, i32 p1, i32 p2, i64 p3, i64 p4, i32 p5);
static void callQueueDequeue(Core *flat) { hostQueueDequeue(flat[0].i32, flat[1].i32, flat[2].i32, flat[3].i64, flat[4].i64, flat[5].i32); }

static Type t52 = {OPTION, 12, 1, 3, 0, 2, (Member[]){{"none", 0, 4}, {"some", &t12, 4}, {0}}};
static Type t53 = {OPTION, 12, 1, 3, 0, 2, (Member[]){{"none", 0, 4}, {"some", &t1, 4}, {0}}};
static Type t54 = {RECORD, 40, 0, 9, 0, 4, (Member[]){{"receipt", &t1, 0}, {"lease", &t7, 8}, {"checkpoint", &t52, 16}, {"progress", &t53, 28}, {0}}};
static Type t55 = {VARIANT, 32, 1, 6, 0, 2, (Member[]){{"ok", &t14, 8}, {"err", &t8, 8}, {0}}};
IMPORT("kiln:host/queue@1.0.0", "heartbeat") void hostQueueHeartbeat(i32 p0, i32 p1, i64 p2, i32 p3, i32 p4, i32 p5, i32 p6, i32 p7, i32 p8, i32 p9);
static void callQueueHeartbeat(Core *flat) { hostQueueHeartbeat(flat[0].i32, flat[1].i32, flat[2].i64, flat[3].i32, flat[4].i32, flat[5].i32, flat[6].i32, flat[7].i32, flat[8].i32, flat[9].i32); }

static Type t56 = {RECORD, 16, 0, 4, 0, 2, (Member[]){{"receipt", &t1, 0}, {"result", &t12, 8}, {0}}};
IMPORT("kiln:host/queue@1.0.0", "ack") void hostQueueAck(i32 p0, i32 p1, i32 p2, i32 p3, i32 p4);
static void callQueueAck(Core *flat) { hostQueueAck(flat[0].i32, flat[1].i32, flat[2].i32, flat[3].i32, flat[4].i32); }

static Type t57 = {OPTION, 16, 1, 2, 0, 2, (Member[]){{"none", 0, 8}, {"some", &t7, 8}, {0}}};
static Type t58 = {RECORD, 40, 0, 7, 0, 4, (Member[]){{"receipt", &t1, 0}, {"reason", &t1, 8}, {"delay", &t57, 16}, {"permanent", &t6, 32}, {0}}};
IMPORT("kiln:host/queue@1.0.0", "nack") void hostQueueNack(i32 p0, i32 p1, i32 p2, i32 p3, i32 p4, i64 p5, i32 p6, i32 p7);
static void callQueueNack(Core *flat) { hostQueueNack(flat[0].i32, flat[1].i32, flat[2].i32, flat[3].i32, flat[4].i32, flat[5].i64, flat[6].i32, flat[7].i32); }

static Type t59 = {RECORD, 16, 0, 3, 0, 2, (Member[]){{"receipt", &t1, 0}, {"delay", &t7, 8}, {0}}};
IMPORT("kiln:host/queue@1.0.0", "snooze") void hostQueueSnooze(i32 p0, i32 p1, i64 p2, i32 p3);
static void callQueueSnooze(Core *flat) { hostQueueSnooze(flat[0].i32, flat[1].i32, flat[2].i64, flat[3].i32); }

static Type t60 = {RECORD, 8, 0, 2, 0, 1, (Member[]){{"receipt", &t1, 0}, {0}}};
IMPORT("kiln:host/queue@1.0.0", "release") void hostQueueRelease(i32 p0, i32 p1, i32 p2);
static void callQueueRelease(Core *flat) { hostQueueRelease(flat[0].i32, flat[1].i32, flat[2].i32); }

static Type t61 = {RECORD, 16, 0, 4, 0, 2, (Member[]){{"queue", &t1, 0}, {"id", &t1, 8}, {0}}};
IMPORT("kiln:host/queue@1.0.0", "cancel") void hostQueueCancel(i32 p0, i32 p1, i32 p2, i32 p3, i32 p4);
static void callQueueCancel(Core *flat) { hostQueueCancel(flat[0].i32, flat[1].i32, flat[2].i32, flat[3].i32, flat[4].i32); }

static Type t62 = {ENUM, 1, 1, 1, 0, 6, (Member[]){{"ready", 0, 1}, {"delayed", 0, 1}, {"leased", 0, 1}, {"succeeded", 0, 1}, {"dead", 0, 1}, {"cancelled", 0, 1}, {0}}};
static Type t63 = {RECORD, 24, 0, 4, 0, 3, (Member[]){{"attempt", &t32, 0}, {"at", &t14, 8}, {"error", &t1, 16}, {0}}};
static Type t64 = {LIST, 8, 0, 2, &t63, 0, (Member[]){{0}}};
static Type t65 = {RECORD, 176, 0, 36, 0, 20, (Member[]){{"queue", &t1, 0}, {"id", &t1, 8}, {"state", &t62, 16}, {"kind", &t1, 20}, {"priority", &t38, 28}, {"attempts", &t32, 32}, {"maxAttempts", &t32, 36}, {"error", &t1, 40}, {"errors", &t64, 48}, {"result", &t12, 56}, {"payload", &t52, 64}, {"checkpoint", &t12, 76}, {"progress", &t1, 84}, {"metadata", &t37, 92}, {"dedupId", &t1, 100}, {"concurrencyKey", &t1, 108}, {"enqueuedAt", &t14, 120}, {"visibleAt", &t15, 128}, {"leaseUntil", &t15, 144}, {"finishedAt", &t15, 160}, {0}}};
static Type t66 = {VARIANT, 184, 1, 37, 0, 2, (Member[]){{"ok", &t65, 8}, {"err", &t8, 8}, {0}}};
IMPORT("kiln:host/queue@1.0.0", "status") void hostQueueStatus(i32 p0, i32 p1, i32 p2, i32 p3, i32 p4);
static void callQueueStatus(Core *flat) { hostQueueStatus(flat[0].i32, flat[1].i32, flat[2].i32, flat[3].i32, flat[4].i32); }

static Type t67 = {RECORD, 24, 0, 5, 0, 3, (Member[]){{"queue", &t1, 0}, {"id", &t1, 8}, {"timeout", &t7, 16}, {0}}};
IMPORT("kiln:host/queue@1.0.0", "wait") void hostQueueWait(i32 p0, i32 p1, i32 p2, i32 p3, i64 p4, i32 p5);
static void callQueueWait(Core *flat) { hostQueueWait(flat[0].i32, flat[1].i32, flat[2].i32, flat[3].i32, flat[4].i64, flat[5].i32); }

static Type t68 = {OPTION, 2, 1, 2, 0, 2, (Member[]){{"none", 0, 1}, {"some", &t62, 1}, {0}}};
static Type t69 = {RECORD, 24, 0, 7, 0, 4, (Member[]){{"queue", &t1, 0}, {"state", &t68, 8}, {"cursor", &t1, 12}, {"limit", &t32, 20}, {0}}};
static Type t70 = {LIST, 8, 0, 2, &t65, 0, (Member[]){{0}}};
static Type t71 = {RECORD, 16, 0, 4, 0, 2, (Member[]){{"jobs", &t70, 0}, {"cursor", &t1, 8}, {0}}};
static Type t72 = {VARIANT, 32, 1, 6, 0, 2, (Member[]){{"ok", &t71, 8}, {"err", &t8, 8}, {0}}};
IMPORT("kiln:host/queue@1.0.0", "list") void hostQueueList(i32 p0, i32 p1, i32 p2, i32 p3, i32 p4, i32 p5, i32 p6, i32 p7);
static void callQueueList(Core *flat) { hostQueueList(flat[0].i32, flat[1].i32, flat[2].i32, flat[3].i32, flat[4].i32, flat[5].i32, flat[6].i32, flat[7].i32); }

static Type t73 = {RECORD, 8, 0, 2, 0, 1, (Member[]){{"queue", &t1, 0}, {0}}};
static Type t74 = {RECORD, 64, 0, 8, 0, 8, (Member[]){{"ready", &t13, 0}, {"delayed", &t13, 8}, {"leased", &t13, 16}, {"succeeded", &t13, 24}, {"dead", &t13, 32}, {"cancelled", &t13, 40}, {"paused", &t6, 48}, {"oldestAge", &t7, 56}, {0}}};
static Type t75 = {VARIANT, 72, 1, 9, 0, 2, (Member[]){{"ok", &t74, 8}, {"err", &t8, 8}, {0}}};
IMPORT("kiln:host/queue@1.0.0", "stats") void hostQueueStats(i32 p0, i32 p1, i32 p2);
static void callQueueStats(Core *flat) { hostQueueStats(flat[0].i32, flat[1].i32, flat[2].i32); }

static Type t76 = {RECORD, 32, 0, 8, 0, 4, (Member[]){{"contentType", &t1, 0}, {"cacheControl", &t1, 8}, {"contentDisposition", &t1, 16}, {"metadata", &t37, 24}, {0}}};
static Type t77 = {RECORD, 12, 0, 3, 0, 2, (Member[]){{"ifAbsent", &t6, 0}, {"ifMatch", &t1, 4}, {0}}};
static Type t78 = {RECORD, 60, 0, 15, 0, 4, (Member[]){{"key", &t1, 0}, {"attributes", &t76, 8}, {"conditions", &t77, 40}, {"sha256", &t1, 52}, {0}}};
static Type t79 = {RECORD, 68, 0, 17, 0, 2, (Member[]){{"target", &t78, 0}, {"body", &t12, 60}, {0}}};
static Type t80 = {RECORD, 32, 0, 6, 0, 4, (Member[]){{"key", &t1, 0}, {"size", &t13, 8}, {"etag", &t1, 16}, {"modifiedAt", &t14, 24}, {0}}};
static Type t81 = {RECORD, 72, 0, 16, 0, 3, (Member[]){{"summary", &t80, 0}, {"sha256", &t1, 32}, {"attributes", &t76, 40}, {0}}};
static Type t82 = {VARIANT, 80, 1, 17, 0, 2, (Member[]){{"ok", &t81, 8}, {"err", &t8, 8}, {0}}};
IMPORT("kiln:host/blob@1.0.0", "put") void hostBlobPut(i32 p0, i32 p1);
static void callBlobPut(Core *flat) { hostBlobPut(flat[0].i32, flat[1].i32); }

static Type t83 = {RECORD, 24, 0, 4, 0, 3, (Member[]){{"key", &t1, 0}, {"offset", &t13, 8}, {"length", &t13, 16}, {0}}};
static Type t84 = {RECORD, 80, 0, 18, 0, 2, (Member[]){{"info", &t81, 0}, {"body", &t12, 72}, {0}}};
static Type t85 = {OPTION, 88, 1, 19, 0, 2, (Member[]){{"none", 0, 8}, {"some", &t84, 8}, {0}}};
static Type t86 = {VARIANT, 96, 1, 20, 0, 2, (Member[]){{"ok", &t85, 8}, {"err", &t8, 8}, {0}}};
IMPORT("kiln:host/blob@1.0.0", "get") void hostBlobGet(i32 p0, i32 p1, i64 p2, i64 p3, i32 p4);
static void callBlobGet(Core *flat) { hostBlobGet(flat[0].i32, flat[1].i32, flat[2].i64, flat[3].i64, flat[4].i32); }

static Type t87 = {OPTION, 80, 1, 17, 0, 2, (Member[]){{"none", 0, 8}, {"some", &t81, 8}, {0}}};
static Type t88 = {VARIANT, 88, 1, 18, 0, 2, (Member[]){{"ok", &t87, 8}, {"err", &t8, 8}, {0}}};
IMPORT("kiln:host/blob@1.0.0", "head") void hostBlobHead(i32 p0, i32 p1, i32 p2);
static void callBlobHead(Core *flat) { hostBlobHead(flat[0].i32, flat[1].i32, flat[2].i32); }

static Type t89 = {RECORD, 20, 0, 5, 0, 3, (Member[]){{"prefix", &t1, 0}, {"cursor", &t1, 8}, {"limit", &t32, 16}, {0}}};
static Type t90 = {LIST, 8, 0, 2, &t80, 0, (Member[]){{0}}};
static Type t91 = {RECORD, 16, 0, 4, 0, 2, (Member[]){{"objects", &t90, 0}, {"cursor", &t1, 8}, {0}}};
static Type t92 = {VARIANT, 32, 1, 6, 0, 2, (Member[]){{"ok", &t91, 8}, {"err", &t8, 8}, {0}}};
IMPORT("kiln:host/blob@1.0.0", "list-objects") void hostBlobListObjects(i32 p0, i32 p1, i32 p2, i32 p3, i32 p4, i32 p5);
static void callBlobListObjects(Core *flat) { hostBlobListObjects(flat[0].i32, flat[1].i32, flat[2].i32, flat[3].i32, flat[4].i32, flat[5].i32); }

IMPORT("kiln:host/blob@1.0.0", "delete") void hostBlobDelete(i32 p0, i32 p1, i32 p2);
static void callBlobDelete(Core *flat) { hostBlobDelete(flat[0].i32, flat[1].i32, flat[2].i32); }

static Type t93 = {OPTION, 36, 1, 9, 0, 2, (Member[]){{"none", 0, 4}, {"some", &t76, 4}, {0}}};
static Type t94 = {RECORD, 64, 0, 16, 0, 4, (Member[]){{"source", &t1, 0}, {"key", &t1, 8}, {"attributes", &t93, 16}, {"conditions", &t77, 52}, {0}}};
IMPORT("kiln:host/blob@1.0.0", "copy") void hostBlobCopy(i32 p0, i32 p1, i32 p2, i32 p3, i32 p4, i32 p5, i32 p6, i32 p7, i32 p8, i32 p9, i32 p10, i32 p11, i32 p12, i32 p13, i32 p14, i32 p15, i32 p16);
static void callBlobCopy(Core *flat) { hostBlobCopy(flat[0].i32, flat[1].i32, flat[2].i32, flat[3].i32, flat[4].i32, flat[5].i32, flat[6].i32, flat[7].i32, flat[8].i32, flat[9].i32, flat[10].i32, flat[11].i32, flat[12].i32, flat[13].i32, flat[14].i32, flat[15].i32, flat[16].i32); }

static Type t95 = {UNSIGNED, 4, 0, 1, 0, 0, (Member[]){{0}}};
static Type t96 = {RECORD, 80, 0, 17, 0, 2, (Member[]){{"handle", &t95, 0}, {"info", &t81, 8}, {0}}};
static Type t97 = {VARIANT, 88, 1, 18, 0, 2, (Member[]){{"ok", &t96, 8}, {"err", &t8, 8}, {0}}};
IMPORT("kiln:host/blob@1.0.0", "open") void hostBlobOpen(i32 p0, i32 p1, i32 p2);
static void callBlobOpen(Core *flat) { hostBlobOpen(flat[0].i32, flat[1].i32, flat[2].i32); }

static Type t98 = {RECORD, 24, 0, 3, 0, 3, (Member[]){{"handle", &t95, 0}, {"offset", &t13, 8}, {"max", &t95, 16}, {0}}};
static Type t99 = {VARIANT, 32, 1, 6, 0, 2, (Member[]){{"ok", &t12, 8}, {"err", &t8, 8}, {0}}};
IMPORT("kiln:host/blob@1.0.0", "read") void hostBlobRead(i32 p0, i64 p1, i32 p2, i32 p3);
static void callBlobRead(Core *flat) { hostBlobRead(flat[0].i32, flat[1].i64, flat[2].i32, flat[3].i32); }

static Type t100 = {RECORD, 60, 0, 15, 0, 1, (Member[]){{"target", &t78, 0}, {0}}};
static Type t101 = {VARIANT, 32, 1, 6, 0, 2, (Member[]){{"ok", &t95, 8}, {"err", &t8, 8}, {0}}};
IMPORT("kiln:host/blob@1.0.0", "create") void hostBlobCreate(i32 p0, i32 p1, i32 p2, i32 p3, i32 p4, i32 p5, i32 p6, i32 p7, i32 p8, i32 p9, i32 p10, i32 p11, i32 p12, i32 p13, i32 p14, i32 p15);
static void callBlobCreate(Core *flat) { hostBlobCreate(flat[0].i32, flat[1].i32, flat[2].i32, flat[3].i32, flat[4].i32, flat[5].i32, flat[6].i32, flat[7].i32, flat[8].i32, flat[9].i32, flat[10].i32, flat[11].i32, flat[12].i32, flat[13].i32, flat[14].i32, flat[15].i32); }

static Type t102 = {RECORD, 12, 0, 3, 0, 2, (Member[]){{"handle", &t95, 0}, {"data", &t12, 4}, {0}}};
IMPORT("kiln:host/blob@1.0.0", "write") void hostBlobWrite(i32 p0, i32 p1, i32 p2, i32 p3);
static void callBlobWrite(Core *flat) { hostBlobWrite(flat[0].i32, flat[1].i32, flat[2].i32, flat[3].i32); }

static Type t103 = {RECORD, 4, 0, 1, 0, 1, (Member[]){{"handle", &t95, 0}, {0}}};
IMPORT("kiln:host/blob@1.0.0", "commit") void hostBlobCommit(i32 p0, i32 p1);
static void callBlobCommit(Core *flat) { hostBlobCommit(flat[0].i32, flat[1].i32); }

IMPORT("kiln:host/blob@1.0.0", "close") void hostBlobClose(i32 p0, i32 p1);
static void callBlobClose(Core *flat) { hostBlobClose(flat[0].i32, flat[1].i32); }

static Type t104 = {RECORD, 24, 0, 4, 0, 3, (Member[]){{"key", &t1, 0}, {"ttl", &t7, 8}, {"native", &t6, 16}, {0}}};
static Type t105 = {RECORD, 24, 0, 5, 0, 3, (Member[]){{"url", &t1, 0}, {"expiresAt", &t14, 8}, {"upload", &t1, 16}, {0}}};
static Type t106 = {VARIANT, 32, 1, 6, 0, 2, (Member[]){{"ok", &t105, 8}, {"err", &t8, 8}, {0}}};
IMPORT("kiln:host/blob@1.0.0", "presign-download") void hostBlobPresignDownload(i32 p0, i32 p1, i64 p2, i32 p3, i32 p4);
static void callBlobPresignDownload(Core *flat) { hostBlobPresignDownload(flat[0].i32, flat[1].i32, flat[2].i64, flat[3].i32, flat[4].i32); }

static Type t107 = {RECORD, 88, 0, 18, 0, 4, (Member[]){{"target", &t78, 0}, {"ttl", &t7, 64}, {"maxBytes", &t13, 72}, {"native", &t6, 80}, {0}}};
IMPORT("kiln:host/blob@1.0.0", "presign-upload") void hostBlobPresignUpload(i32 p0, i32 p1);
static void callBlobPresignUpload(Core *flat) { hostBlobPresignUpload(flat[0].i32, flat[1].i32); }

static Type t108 = {RECORD, 8, 0, 2, 0, 1, (Member[]){{"upload", &t1, 0}, {0}}};
IMPORT("kiln:host/blob@1.0.0", "complete-upload") void hostBlobCompleteUpload(i32 p0, i32 p1, i32 p2);
static void callBlobCompleteUpload(Core *flat) { hostBlobCompleteUpload(flat[0].i32, flat[1].i32, flat[2].i32); }

static Type t109 = {RECORD, 8, 0, 2, 0, 1, (Member[]){{"password", &t12, 0}, {0}}};
static Type t110 = {VARIANT, 32, 1, 6, 0, 2, (Member[]){{"ok", &t1, 8}, {"err", &t8, 8}, {0}}};
IMPORT("kiln:host/auth@1.0.0", "hash-password") void hostAuthHashPassword(i32 p0, i32 p1, i32 p2);
static void callAuthHashPassword(Core *flat) { hostAuthHashPassword(flat[0].i32, flat[1].i32, flat[2].i32); }

static Type t111 = {RECORD, 16, 0, 4, 0, 2, (Member[]){{"password", &t12, 0}, {"hash", &t1, 8}, {0}}};
static Type t112 = {RECORD, 2, 0, 2, 0, 2, (Member[]){{"valid", &t6, 0}, {"needsRehash", &t6, 1}, {0}}};
static Type t113 = {VARIANT, 32, 1, 6, 0, 2, (Member[]){{"ok", &t112, 8}, {"err", &t8, 8}, {0}}};
IMPORT("kiln:host/auth@1.0.0", "verify-password") void hostAuthVerifyPassword(i32 p0, i32 p1, i32 p2, i32 p3, i32 p4);
static void callAuthVerifyPassword(Core *flat) { hostAuthVerifyPassword(flat[0].i32, flat[1].i32, flat[2].i32, flat[3].i32, flat[4].i32); }

static Type t114 = {RECORD, 32, 0, 6, 0, 4, (Member[]){{"subject", &t1, 0}, {"data", &t12, 8}, {"idle", &t7, 16}, {"ttl", &t7, 24}, {0}}};
static Type t115 = {RECORD, 48, 0, 9, 0, 6, (Member[]){{"id", &t1, 0}, {"subject", &t1, 8}, {"data", &t12, 16}, {"createdAt", &t14, 24}, {"expiresAt", &t14, 32}, {"idleExpiresAt", &t14, 40}, {0}}};
static Type t116 = {RECORD, 56, 0, 11, 0, 2, (Member[]){{"secret", &t1, 0}, {"session", &t115, 8}, {0}}};
static Type t117 = {VARIANT, 64, 1, 12, 0, 2, (Member[]){{"ok", &t116, 8}, {"err", &t8, 8}, {0}}};
IMPORT("kiln:host/auth@1.0.0", "create-session") void hostAuthCreateSession(i32 p0, i32 p1, i32 p2, i32 p3, i64 p4, i64 p5, i32 p6);
static void callAuthCreateSession(Core *flat) { hostAuthCreateSession(flat[0].i32, flat[1].i32, flat[2].i32, flat[3].i32, flat[4].i64, flat[5].i64, flat[6].i32); }

static Type t118 = {RECORD, 8, 0, 2, 0, 1, (Member[]){{"secret", &t1, 0}, {0}}};
static Type t119 = {OPTION, 56, 1, 10, 0, 2, (Member[]){{"none", 0, 8}, {"some", &t115, 8}, {0}}};
static Type t120 = {VARIANT, 64, 1, 11, 0, 2, (Member[]){{"ok", &t119, 8}, {"err", &t8, 8}, {0}}};
IMPORT("kiln:host/auth@1.0.0", "validate-session") void hostAuthValidateSession(i32 p0, i32 p1, i32 p2);
static void callAuthValidateSession(Core *flat) { hostAuthValidateSession(flat[0].i32, flat[1].i32, flat[2].i32); }

IMPORT("kiln:host/auth@1.0.0", "revoke-session") void hostAuthRevokeSession(i32 p0, i32 p1, i32 p2);
static void callAuthRevokeSession(Core *flat) { hostAuthRevokeSession(flat[0].i32, flat[1].i32, flat[2].i32); }

static Type t121 = {RECORD, 8, 0, 2, 0, 1, (Member[]){{"subject", &t1, 0}, {0}}};
IMPORT("kiln:host/auth@1.0.0", "revoke-sessions") void hostAuthRevokeSessions(i32 p0, i32 p1, i32 p2);
static void callAuthRevokeSessions(Core *flat) { hostAuthRevokeSessions(flat[0].i32, flat[1].i32, flat[2].i32); }

static Type t122 = {RECORD, 32, 0, 7, 0, 4, (Member[]){{"subject", &t1, 0}, {"name", &t1, 8}, {"scopes", &t19, 16}, {"ttl", &t7, 24}, {0}}};
static Type t123 = {RECORD, 72, 0, 13, 0, 7, (Member[]){{"id", &t1, 0}, {"subject", &t1, 8}, {"name", &t1, 16}, {"scopes", &t19, 24}, {"createdAt", &t14, 32}, {"expiresAt", &t15, 40}, {"usedAt", &t15, 56}, {0}}};
static Type t124 = {RECORD, 80, 0, 15, 0, 2, (Member[]){{"secret", &t1, 0}, {"key", &t123, 8}, {0}}};
static Type t125 = {VARIANT, 88, 1, 16, 0, 2, (Member[]){{"ok", &t124, 8}, {"err", &t8, 8}, {0}}};
IMPORT("kiln:host/auth@1.0.0", "create-key") void hostAuthCreateKey(i32 p0, i32 p1, i32 p2, i32 p3, i32 p4, i32 p5, i64 p6, i32 p7);
static void callAuthCreateKey(Core *flat) { hostAuthCreateKey(flat[0].i32, flat[1].i32, flat[2].i32, flat[3].i32, flat[4].i32, flat[5].i32, flat[6].i64, flat[7].i32); }

static Type t126 = {OPTION, 80, 1, 14, 0, 2, (Member[]){{"none", 0, 8}, {"some", &t123, 8}, {0}}};
static Type t127 = {VARIANT, 88, 1, 15, 0, 2, (Member[]){{"ok", &t126, 8}, {"err", &t8, 8}, {0}}};
IMPORT("kiln:host/auth@1.0.0", "verify-key") void hostAuthVerifyKey(i32 p0, i32 p1, i32 p2);
static void callAuthVerifyKey(Core *flat) { hostAuthVerifyKey(flat[0].i32, flat[1].i32, flat[2].i32); }

static Type t128 = {RECORD, 20, 0, 5, 0, 3, (Member[]){{"subject", &t1, 0}, {"cursor", &t1, 8}, {"limit", &t32, 16}, {0}}};
static Type t129 = {LIST, 8, 0, 2, &t123, 0, (Member[]){{0}}};
static Type t130 = {RECORD, 16, 0, 4, 0, 2, (Member[]){{"keys", &t129, 0}, {"cursor", &t1, 8}, {0}}};
static Type t131 = {VARIANT, 32, 1, 6, 0, 2, (Member[]){{"ok", &t130, 8}, {"err", &t8, 8}, {0}}};
IMPORT("kiln:host/auth@1.0.0", "list-keys") void hostAuthListKeys(i32 p0, i32 p1, i32 p2, i32 p3, i32 p4, i32 p5);
static void callAuthListKeys(Core *flat) { hostAuthListKeys(flat[0].i32, flat[1].i32, flat[2].i32, flat[3].i32, flat[4].i32, flat[5].i32); }

static Type t132 = {RECORD, 16, 0, 4, 0, 2, (Member[]){{"id", &t1, 0}, {"subject", &t1, 8}, {0}}};
IMPORT("kiln:host/auth@1.0.0", "revoke-key") void hostAuthRevokeKey(i32 p0, i32 p1, i32 p2, i32 p3, i32 p4);
static void callAuthRevokeKey(Core *flat) { hostAuthRevokeKey(flat[0].i32, flat[1].i32, flat[2].i32, flat[3].i32, flat[4].i32); }

static Type t133 = {RECORD, 24, 0, 5, 0, 3, (Member[]){{"purpose", &t1, 0}, {"payload", &t12, 8}, {"ttl", &t7, 16}, {0}}};
static Type t134 = {RECORD, 16, 0, 3, 0, 2, (Member[]){{"secret", &t1, 0}, {"expiresAt", &t14, 8}, {0}}};
static Type t135 = {VARIANT, 32, 1, 6, 0, 2, (Member[]){{"ok", &t134, 8}, {"err", &t8, 8}, {0}}};
IMPORT("kiln:host/auth@1.0.0", "create-token") void hostAuthCreateToken(i32 p0, i32 p1, i32 p2, i32 p3, i64 p4, i32 p5);
static void callAuthCreateToken(Core *flat) { hostAuthCreateToken(flat[0].i32, flat[1].i32, flat[2].i32, flat[3].i32, flat[4].i64, flat[5].i32); }

static Type t136 = {RECORD, 16, 0, 4, 0, 2, (Member[]){{"purpose", &t1, 0}, {"secret", &t1, 8}, {0}}};
static Type t137 = {VARIANT, 32, 1, 6, 0, 2, (Member[]){{"ok", &t52, 8}, {"err", &t8, 8}, {0}}};
IMPORT("kiln:host/auth@1.0.0", "consume-token") void hostAuthConsumeToken(i32 p0, i32 p1, i32 p2, i32 p3, i32 p4);
static void callAuthConsumeToken(Core *flat) { hostAuthConsumeToken(flat[0].i32, flat[1].i32, flat[2].i32, flat[3].i32, flat[4].i32); }

static Type t138 = {ENUM, 1, 1, 1, 0, 2, (Member[]){{"token-bucket", 0, 1}, {"sliding-window", 0, 1}, {0}}};
static Type t139 = {RECORD, 40, 0, 6, 0, 5, (Member[]){{"name", &t1, 0}, {"algorithm", &t138, 8}, {"limit", &t13, 16}, {"period", &t7, 24}, {"burst", &t13, 32}, {0}}};
static Type t140 = {RECORD, 64, 0, 10, 0, 4, (Member[]){{"policy", &t139, 0}, {"subject", &t1, 40}, {"cost", &t13, 48}, {"failOpen", &t6, 56}, {0}}};
static Type t141 = {RECORD, 64, 0, 10, 0, 1, (Member[]){{"request", &t140, 0}, {0}}};
static Type t142 = {RECORD, 56, 0, 7, 0, 7, (Member[]){{"allowed", &t6, 0}, {"granted", &t13, 8}, {"limit", &t13, 16}, {"remaining", &t13, 24}, {"retryAfter", &t7, 32}, {"reset", &t7, 40}, {"degraded", &t6, 48}, {0}}};
static Type t143 = {VARIANT, 64, 1, 8, 0, 2, (Member[]){{"ok", &t142, 8}, {"err", &t8, 8}, {0}}};
IMPORT("kiln:host/ratelimit@1.0.0", "check") void hostRatelimitCheck(i32 p0, i32 p1, i32 p2, i64 p3, i64 p4, i64 p5, i32 p6, i32 p7, i64 p8, i32 p9, i32 p10);
static void callRatelimitCheck(Core *flat) { hostRatelimitCheck(flat[0].i32, flat[1].i32, flat[2].i32, flat[3].i64, flat[4].i64, flat[5].i64, flat[6].i32, flat[7].i32, flat[8].i64, flat[9].i32, flat[10].i32); }

IMPORT("kiln:host/ratelimit@1.0.0", "take") void hostRatelimitTake(i32 p0, i32 p1, i32 p2, i64 p3, i64 p4, i64 p5, i32 p6, i32 p7, i64 p8, i32 p9, i32 p10);
static void callRatelimitTake(Core *flat) { hostRatelimitTake(flat[0].i32, flat[1].i32, flat[2].i32, flat[3].i64, flat[4].i64, flat[5].i64, flat[6].i32, flat[7].i32, flat[8].i64, flat[9].i32, flat[10].i32); }

IMPORT("kiln:host/ratelimit@1.0.0", "peek") void hostRatelimitPeek(i32 p0, i32 p1, i32 p2, i64 p3, i64 p4, i64 p5, i32 p6, i32 p7, i64 p8, i32 p9, i32 p10);
static void callRatelimitPeek(Core *flat) { hostRatelimitPeek(flat[0].i32, flat[1].i32, flat[2].i32, flat[3].i64, flat[4].i64, flat[5].i64, flat[6].i32, flat[7].i32, flat[8].i64, flat[9].i32, flat[10].i32); }

IMPORT("kiln:host/ratelimit@1.0.0", "refund") void hostRatelimitRefund(i32 p0, i32 p1, i32 p2, i64 p3, i64 p4, i64 p5, i32 p6, i32 p7, i64 p8, i32 p9, i32 p10);
static void callRatelimitRefund(Core *flat) { hostRatelimitRefund(flat[0].i32, flat[1].i32, flat[2].i32, flat[3].i64, flat[4].i64, flat[5].i64, flat[6].i32, flat[7].i32, flat[8].i64, flat[9].i32, flat[10].i32); }

static Type t144 = {RECORD, 16, 0, 4, 0, 2, (Member[]){{"name", &t1, 0}, {"subject", &t1, 8}, {0}}};
IMPORT("kiln:host/ratelimit@1.0.0", "reset") void hostRatelimitReset(i32 p0, i32 p1, i32 p2, i32 p3, i32 p4);
static void callRatelimitReset(Core *flat) { hostRatelimitReset(flat[0].i32, flat[1].i32, flat[2].i32, flat[3].i32, flat[4].i32); }

static Type t145 = {ENUM, 1, 1, 1, 0, 3, (Member[]){{"run-once", 0, 1}, {"skip", 0, 1}, {"catch-up", 0, 1}, {0}}};
static Type t146 = {RECORD, 88, 0, 19, 0, 11, (Member[]){{"name", &t1, 0}, {"cron", &t1, 8}, {"zone", &t1, 16}, {"at", &t15, 24}, {"onOutage", &t145, 40}, {"queue", &t1, 44}, {"payload", &t12, 52}, {"kind", &t1, 60}, {"metadata", &t37, 68}, {"priority", &t38, 76}, {"maxAttempts", &t32, 80}, {0}}};
static Type t147 = {RECORD, 88, 0, 19, 0, 1, (Member[]){{"definition", &t146, 0}, {0}}};
static Type t148 = {RECORD, 160, 0, 31, 0, 8, (Member[]){{"definition", &t146, 0}, {"plugin", &t1, 88}, {"paused", &t6, 96}, {"nextAt", &t15, 104}, {"lastAt", &t15, 120}, {"lastJob", &t1, 136}, {"failures", &t32, 144}, {"error", &t1, 148}, {0}}};
static Type t149 = {VARIANT, 168, 1, 32, 0, 2, (Member[]){{"ok", &t148, 8}, {"err", &t8, 8}, {0}}};
IMPORT("kiln:host/schedule@1.0.0", "set") void hostScheduleSet(i32 p0, i32 p1);
static void callScheduleSet(Core *flat) { hostScheduleSet(flat[0].i32, flat[1].i32); }

static Type t150 = {RECORD, 8, 0, 2, 0, 1, (Member[]){{"name", &t1, 0}, {0}}};
IMPORT("kiln:host/schedule@1.0.0", "status") void hostScheduleStatus(i32 p0, i32 p1, i32 p2);
static void callScheduleStatus(Core *flat) { hostScheduleStatus(flat[0].i32, flat[1].i32, flat[2].i32); }

static Type t151 = {RECORD, 12, 0, 3, 0, 2, (Member[]){{"cursor", &t1, 0}, {"limit", &t32, 8}, {0}}};
static Type t152 = {LIST, 8, 0, 2, &t148, 0, (Member[]){{0}}};
static Type t153 = {RECORD, 16, 0, 4, 0, 2, (Member[]){{"schedules", &t152, 0}, {"cursor", &t1, 8}, {0}}};
static Type t154 = {VARIANT, 32, 1, 6, 0, 2, (Member[]){{"ok", &t153, 8}, {"err", &t8, 8}, {0}}};
IMPORT("kiln:host/schedule@1.0.0", "list") void hostScheduleList(i32 p0, i32 p1, i32 p2, i32 p3);
static void callScheduleList(Core *flat) { hostScheduleList(flat[0].i32, flat[1].i32, flat[2].i32, flat[3].i32); }

IMPORT("kiln:host/schedule@1.0.0", "pause") void hostSchedulePause(i32 p0, i32 p1, i32 p2);
static void callSchedulePause(Core *flat) { hostSchedulePause(flat[0].i32, flat[1].i32, flat[2].i32); }

IMPORT("kiln:host/schedule@1.0.0", "resume") void hostScheduleResume(i32 p0, i32 p1, i32 p2);
static void callScheduleResume(Core *flat) { hostScheduleResume(flat[0].i32, flat[1].i32, flat[2].i32); }

IMPORT("kiln:host/schedule@1.0.0", "run") void hostScheduleRun(i32 p0, i32 p1, i32 p2);
static void callScheduleRun(Core *flat) { hostScheduleRun(flat[0].i32, flat[1].i32, flat[2].i32); }

IMPORT("kiln:host/schedule@1.0.0", "delete") void hostScheduleDelete(i32 p0, i32 p1, i32 p2);
static void callScheduleDelete(Core *flat) { hostScheduleDelete(flat[0].i32, flat[1].i32, flat[2].i32); }

static Type t155 = {RECORD, 16, 0, 4, 0, 2, (Member[]){{"topic", &t1, 0}, {"payload", &t12, 8}, {0}}};
IMPORT("kiln:host/pubsub@1.0.0", "publish") void hostPubsubPublish(i32 p0, i32 p1, i32 p2, i32 p3, i32 p4);
static void callPubsubPublish(Core *flat) { hostPubsubPublish(flat[0].i32, flat[1].i32, flat[2].i32, flat[3].i32, flat[4].i32); }

static Type t156 = {RECORD, 24, 0, 6, 0, 3, (Member[]){{"tags", &t19, 0}, {"keys", &t19, 8}, {"revision", &t1, 16}, {0}}};
static Type t157 = {RECORD, 32, 0, 8, 0, 2, (Member[]){{"topic", &t1, 0}, {"event", &t156, 8}, {0}}};
IMPORT("kiln:host/pubsub@1.0.0", "invalidate") void hostPubsubInvalidate(i32 p0, i32 p1, i32 p2, i32 p3, i32 p4, i32 p5, i32 p6, i32 p7, i32 p8);
static void callPubsubInvalidate(Core *flat) { hostPubsubInvalidate(flat[0].i32, flat[1].i32, flat[2].i32, flat[3].i32, flat[4].i32, flat[5].i32, flat[6].i32, flat[7].i32, flat[8].i32); }

static Type t158 = {RECORD, 16, 0, 3, 0, 2, (Member[]){{"topics", &t19, 0}, {"ttl", &t7, 8}, {0}}};
static Type t159 = {RECORD, 16, 0, 3, 0, 2, (Member[]){{"url", &t1, 0}, {"expiresAt", &t14, 8}, {0}}};
static Type t160 = {VARIANT, 32, 1, 6, 0, 2, (Member[]){{"ok", &t159, 8}, {"err", &t8, 8}, {0}}};
IMPORT("kiln:host/pubsub@1.0.0", "presign") void hostPubsubPresign(i32 p0, i32 p1, i64 p2, i32 p3);
static void callPubsubPresign(Core *flat) { hostPubsubPresign(flat[0].i32, flat[1].i32, flat[2].i64, flat[3].i32); }

static Type t161 = {RECORD, 24, 0, 5, 0, 3, (Member[]){{"topics", &t19, 0}, {"ttl", &t7, 8}, {"session", &t1, 16}, {0}}};
IMPORT("kiln:host/pubsub@1.0.0", "presign-for-session") void hostPubsubPresignForSession(i32 p0, i32 p1, i64 p2, i32 p3, i32 p4, i32 p5);
static void callPubsubPresignForSession(Core *flat) { hostPubsubPresignForSession(flat[0].i32, flat[1].i32, flat[2].i64, flat[3].i32, flat[4].i32, flat[5].i32); }

IMPORT("kiln:host/config@1.0.0", "get") void hostConfigGet(i32 p0, i32 p1, i32 p2);
static void callConfigGet(Core *flat) { hostConfigGet(flat[0].i32, flat[1].i32, flat[2].i32); }

static Type t162 = {LIST, 8, 0, 2, &t52, 0, (Member[]){{0}}};
static Type t163 = {VARIANT, 32, 1, 6, 0, 2, (Member[]){{"ok", &t162, 8}, {"err", &t8, 8}, {0}}};
IMPORT("kiln:host/config@1.0.0", "get-many") void hostConfigGetMany(i32 p0, i32 p1, i32 p2);
static void callConfigGetMany(Core *flat) { hostConfigGetMany(flat[0].i32, flat[1].i32, flat[2].i32); }

static Type t164 = {RECORD, 16, 0, 4, 0, 2, (Member[]){{"key", &t1, 0}, {"value", &t12, 8}, {0}}};
IMPORT("kiln:host/config@1.0.0", "set") void hostConfigSet(i32 p0, i32 p1, i32 p2, i32 p3, i32 p4);
static void callConfigSet(Core *flat) { hostConfigSet(flat[0].i32, flat[1].i32, flat[2].i32, flat[3].i32, flat[4].i32); }

IMPORT("kiln:host/config@1.0.0", "delete") void hostConfigDelete(i32 p0, i32 p1, i32 p2);
static void callConfigDelete(Core *flat) { hostConfigDelete(flat[0].i32, flat[1].i32, flat[2].i32); }

static Type t165 = {LIST, 8, 0, 2, &t164, 0, (Member[]){{0}}};
static Type t166 = {RECORD, 16, 0, 4, 0, 2, (Member[]){{"entries", &t165, 0}, {"cursor", &t1, 8}, {0}}};
static Type t167 = {VARIANT, 32, 1, 6, 0, 2, (Member[]){{"ok", &t166, 8}, {"err", &t8, 8}, {0}}};
IMPORT("kiln:host/config@1.0.0", "list") void hostConfigList(i32 p0, i32 p1, i32 p2, i32 p3, i32 p4, i32 p5);
static void callConfigList(Core *flat) { hostConfigList(flat[0].i32, flat[1].i32, flat[2].i32, flat[3].i32, flat[4].i32, flat[5].i32); }

static Type t168 = {ENUM, 1, 1, 1, 0, 8, (Member[]){{"missing", 0, 1}, {"override", 0, 1}, {"disabled", 0, 1}, {"static", 0, 1}, {"allowed", 0, 1}, {"excluded", 0, 1}, {"split", 0, 1}, {"no-subject", 0, 1}, {0}}};
static Type t169 = {RECORD, 24, 0, 7, 0, 5, (Member[]){{"on", &t6, 0}, {"variant", &t1, 4}, {"value", &t1, 12}, {"reason", &t168, 20}, {"stale", &t6, 21}, {0}}};
static Type t170 = {VARIANT, 32, 1, 8, 0, 2, (Member[]){{"ok", &t169, 8}, {"err", &t8, 8}, {0}}};
IMPORT("kiln:host/feature-flags@1.0.0", "evaluate") void hostFeatureFlagsEvaluate(i32 p0, i32 p1, i32 p2, i32 p3, i32 p4);
static void callFeatureFlagsEvaluate(Core *flat) { hostFeatureFlagsEvaluate(flat[0].i32, flat[1].i32, flat[2].i32, flat[3].i32, flat[4].i32); }

IMPORT("kiln:host/secrets@1.0.0", "get") void hostSecretsGet(i32 p0, i32 p1, i32 p2);
static void callSecretsGet(Core *flat) { hostSecretsGet(flat[0].i32, flat[1].i32, flat[2].i32); }

static Type t171 = {ENUM, 1, 1, 1, 0, 2, (Member[]){{"commit", 0, 1}, {"ack", 0, 1}, {0}}};
static Type t172 = {RECORD, 24, 0, 5, 0, 4, (Member[]){{"name", &t1, 0}, {"model", &t171, 8}, {"partitions", &t32, 12}, {"maxAge", &t7, 16}, {0}}};
IMPORT("kiln:host/streams@1.0.0", "create") void hostStreamsCreate(i32 p0, i32 p1, i32 p2, i32 p3, i64 p4, i32 p5);
static void callStreamsCreate(Core *flat) { hostStreamsCreate(flat[0].i32, flat[1].i32, flat[2].i32, flat[3].i32, flat[4].i64, flat[5].i32); }

static Type t173 = {RECORD, 32, 0, 8, 0, 4, (Member[]){{"key", &t12, 0}, {"payload", &t12, 8}, {"metadata", &t37, 16}, {"eventId", &t1, 24}, {0}}};
static Type t174 = {LIST, 8, 0, 2, &t173, 0, (Member[]){{0}}};
static Type t175 = {RECORD, 16, 0, 4, 0, 2, (Member[]){{"name", &t1, 0}, {"records", &t174, 8}, {0}}};
static Type t176 = {RECORD, 24, 0, 4, 0, 3, (Member[]){{"partition", &t32, 0}, {"offset", &t13, 8}, {"id", &t1, 16}, {0}}};
static Type t177 = {LIST, 8, 0, 2, &t176, 0, (Member[]){{0}}};
static Type t178 = {VARIANT, 32, 1, 6, 0, 2, (Member[]){{"ok", &t177, 8}, {"err", &t8, 8}, {0}}};
IMPORT("kiln:host/streams@1.0.0", "append") void hostStreamsAppend(i32 p0, i32 p1, i32 p2, i32 p3, i32 p4);
static void callStreamsAppend(Core *flat) { hostStreamsAppend(flat[0].i32, flat[1].i32, flat[2].i32, flat[3].i32, flat[4].i32); }

static Type t179 = {RECORD, 40, 0, 8, 0, 5, (Member[]){{"name", &t1, 0}, {"start", &t1, 8}, {"cursor", &t1, 16}, {"max", &t32, 24}, {"wait", &t7, 32}, {0}}};
static Type t180 = {RECORD, 96, 0, 20, 0, 7, (Member[]){{"content", &t173, 0}, {"place", &t176, 32}, {"time", &t14, 56}, {"messageId", &t1, 64}, {"deliveries", &t32, 72}, {"receipt", &t1, 76}, {"damage", &t1, 84}, {0}}};
static Type t181 = {LIST, 8, 0, 2, &t180, 0, (Member[]){{0}}};
static Type t182 = {RECORD, 16, 0, 4, 0, 2, (Member[]){{"records", &t181, 0}, {"cursor", &t1, 8}, {0}}};
static Type t183 = {VARIANT, 32, 1, 6, 0, 2, (Member[]){{"ok", &t182, 8}, {"err", &t8, 8}, {0}}};
IMPORT("kiln:host/streams@1.0.0", "read") void hostStreamsRead(i32 p0, i32 p1, i32 p2, i32 p3, i32 p4, i32 p5, i32 p6, i64 p7, i32 p8);
static void callStreamsRead(Core *flat) { hostStreamsRead(flat[0].i32, flat[1].i32, flat[2].i32, flat[3].i32, flat[4].i32, flat[5].i32, flat[6].i32, flat[7].i64, flat[8].i32); }

IMPORT("kiln:host/streams@1.0.0", "depth") void hostStreamsDepth(i32 p0, i32 p1, i32 p2);
static void callStreamsDepth(Core *flat) { hostStreamsDepth(flat[0].i32, flat[1].i32, flat[2].i32); }

static Type t184 = {RECORD, 16, 0, 4, 0, 2, (Member[]){{"name", &t1, 0}, {"group", &t1, 8}, {0}}};
IMPORT("kiln:host/streams@1.0.0", "lag") void hostStreamsLag(i32 p0, i32 p1, i32 p2, i32 p3, i32 p4);
static void callStreamsLag(Core *flat) { hostStreamsLag(flat[0].i32, flat[1].i32, flat[2].i32, flat[3].i32, flat[4].i32); }

static Type t185 = {RECORD, 24, 0, 6, 0, 3, (Member[]){{"name", &t1, 0}, {"group", &t1, 8}, {"start", &t1, 16}, {0}}};
IMPORT("kiln:host/streams@1.0.0", "create-group") void hostStreamsCreateGroup(i32 p0, i32 p1, i32 p2, i32 p3, i32 p4, i32 p5, i32 p6);
static void callStreamsCreateGroup(Core *flat) { hostStreamsCreateGroup(flat[0].i32, flat[1].i32, flat[2].i32, flat[3].i32, flat[4].i32, flat[5].i32, flat[6].i32); }

static Type t186 = {RECORD, 40, 0, 8, 0, 5, (Member[]){{"name", &t1, 0}, {"group", &t1, 8}, {"consumer", &t1, 16}, {"max", &t32, 24}, {"wait", &t7, 32}, {0}}};
static Type t187 = {RECORD, 16, 0, 4, 0, 2, (Member[]){{"records", &t181, 0}, {"inbox", &t1, 8}, {0}}};
static Type t188 = {VARIANT, 32, 1, 6, 0, 2, (Member[]){{"ok", &t187, 8}, {"err", &t8, 8}, {0}}};
IMPORT("kiln:host/streams@1.0.0", "read-group") void hostStreamsReadGroup(i32 p0, i32 p1, i32 p2, i32 p3, i32 p4, i32 p5, i32 p6, i64 p7, i32 p8);
static void callStreamsReadGroup(Core *flat) { hostStreamsReadGroup(flat[0].i32, flat[1].i32, flat[2].i32, flat[3].i32, flat[4].i32, flat[5].i32, flat[6].i32, flat[7].i64, flat[8].i32); }

static Type t189 = {RECORD, 40, 0, 8, 0, 5, (Member[]){{"name", &t1, 0}, {"group", &t1, 8}, {"consumer", &t1, 16}, {"minIdle", &t7, 24}, {"max", &t32, 32}, {0}}};
IMPORT("kiln:host/streams@1.0.0", "claim") void hostStreamsClaim(i32 p0, i32 p1, i32 p2, i32 p3, i32 p4, i32 p5, i64 p6, i32 p7, i32 p8);
static void callStreamsClaim(Core *flat) { hostStreamsClaim(flat[0].i32, flat[1].i32, flat[2].i32, flat[3].i32, flat[4].i32, flat[5].i32, flat[6].i64, flat[7].i32, flat[8].i32); }

static Type t190 = {RECORD, 32, 0, 8, 0, 4, (Member[]){{"name", &t1, 0}, {"group", &t1, 8}, {"consumer", &t1, 16}, {"ids", &t19, 24}, {0}}};
IMPORT("kiln:host/streams@1.0.0", "touch") void hostStreamsTouch(i32 p0, i32 p1, i32 p2, i32 p3, i32 p4, i32 p5, i32 p6, i32 p7, i32 p8);
static void callStreamsTouch(Core *flat) { hostStreamsTouch(flat[0].i32, flat[1].i32, flat[2].i32, flat[3].i32, flat[4].i32, flat[5].i32, flat[6].i32, flat[7].i32, flat[8].i32); }

static Type t191 = {RECORD, 24, 0, 6, 0, 3, (Member[]){{"name", &t1, 0}, {"group", &t1, 8}, {"ids", &t19, 16}, {0}}};
IMPORT("kiln:host/streams@1.0.0", "ack") void hostStreamsAck(i32 p0, i32 p1, i32 p2, i32 p3, i32 p4, i32 p5, i32 p6);
static void callStreamsAck(Core *flat) { hostStreamsAck(flat[0].i32, flat[1].i32, flat[2].i32, flat[3].i32, flat[4].i32, flat[5].i32, flat[6].i32); }

static Type t192 = {RECORD, 28, 0, 7, 0, 4, (Member[]){{"name", &t1, 0}, {"group", &t1, 8}, {"cursor", &t1, 16}, {"limit", &t32, 24}, {0}}};
static Type t193 = {RECORD, 32, 0, 6, 0, 4, (Member[]){{"id", &t1, 0}, {"consumer", &t1, 8}, {"idle", &t7, 16}, {"deliveries", &t32, 24}, {0}}};
static Type t194 = {LIST, 8, 0, 2, &t193, 0, (Member[]){{0}}};
static Type t195 = {RECORD, 16, 0, 4, 0, 2, (Member[]){{"entries", &t194, 0}, {"cursor", &t1, 8}, {0}}};
static Type t196 = {VARIANT, 32, 1, 6, 0, 2, (Member[]){{"ok", &t195, 8}, {"err", &t8, 8}, {0}}};
IMPORT("kiln:host/streams@1.0.0", "pending") void hostStreamsPending(i32 p0, i32 p1, i32 p2, i32 p3, i32 p4, i32 p5, i32 p6, i32 p7);
static void callStreamsPending(Core *flat) { hostStreamsPending(flat[0].i32, flat[1].i32, flat[2].i32, flat[3].i32, flat[4].i32, flat[5].i32, flat[6].i32, flat[7].i32); }

static Type t197 = {VARIANT, 16, 1, 3, 0, 3, (Member[]){{"acked", 0, 8}, {"keep", &t13, 8}, {"before", &t1, 8}, {0}}};
static Type t198 = {RECORD, 24, 0, 5, 0, 2, (Member[]){{"name", &t1, 0}, {"cut", &t197, 8}, {0}}};
IMPORT("kiln:host/streams@1.0.0", "trim") void hostStreamsTrim(i32 p0, i32 p1, i32 p2, i64 p3, i32 p4, i32 p5);
static void callStreamsTrim(Core *flat) { hostStreamsTrim(flat[0].i32, flat[1].i32, flat[2].i32, flat[3].i64, flat[4].i32, flat[5].i32); }

static Type t199 = {RECORD, 48, 0, 9, 0, 6, (Member[]){{"name", &t1, 0}, {"group", &t1, 8}, {"member", &t1, 16}, {"lease", &t7, 24}, {"max", &t32, 32}, {"wait", &t7, 40}, {0}}};
IMPORT("kiln:host/streams@1.0.0", "poll") void hostStreamsPoll(i32 p0, i32 p1, i32 p2, i32 p3, i32 p4, i32 p5, i64 p6, i32 p7, i64 p8, i32 p9);
static void callStreamsPoll(Core *flat) { hostStreamsPoll(flat[0].i32, flat[1].i32, flat[2].i32, flat[3].i32, flat[4].i32, flat[5].i32, flat[6].i64, flat[7].i32, flat[8].i64, flat[9].i32); }

static Type t200 = {RECORD, 24, 0, 6, 0, 3, (Member[]){{"name", &t1, 0}, {"group", &t1, 8}, {"receipts", &t19, 16}, {0}}};
IMPORT("kiln:host/streams@1.0.0", "commit") void hostStreamsCommit(i32 p0, i32 p1, i32 p2, i32 p3, i32 p4, i32 p5, i32 p6);
static void callStreamsCommit(Core *flat) { hostStreamsCommit(flat[0].i32, flat[1].i32, flat[2].i32, flat[3].i32, flat[4].i32, flat[5].i32, flat[6].i32); }

static Type t201 = {RECORD, 24, 0, 6, 0, 3, (Member[]){{"name", &t1, 0}, {"group", &t1, 8}, {"member", &t1, 16}, {0}}};
IMPORT("kiln:host/streams@1.0.0", "leave") void hostStreamsLeave(i32 p0, i32 p1, i32 p2, i32 p3, i32 p4, i32 p5, i32 p6);
static void callStreamsLeave(Core *flat) { hostStreamsLeave(flat[0].i32, flat[1].i32, flat[2].i32, flat[3].i32, flat[4].i32, flat[5].i32, flat[6].i32); }

static Type t202 = {RECORD, 16, 0, 4, 0, 2, (Member[]){{"consumer", &t1, 0}, {"id", &t1, 8}, {0}}};
IMPORT("kiln:host/inbox@1.0.0", "first") void hostInboxFirst(i32 p0, i32 p1, i32 p2, i32 p3, i32 p4);
static void callInboxFirst(Core *flat) { hostInboxFirst(flat[0].i32, flat[1].i32, flat[2].i32, flat[3].i32, flat[4].i32); }

IMPORT("kiln:host/inbox@1.0.0", "seen") void hostInboxSeen(i32 p0, i32 p1, i32 p2, i32 p3, i32 p4);
static void callInboxSeen(Core *flat) { hostInboxSeen(flat[0].i32, flat[1].i32, flat[2].i32, flat[3].i32, flat[4].i32); }

static Type t203 = {RECORD, 0, 0, 0, 0, 0, (Member[]){{0}}};
static Type t204 = {ENUM, 1, 1, 1, 0, 2, (Member[]){{"postgres", 0, 1}, {"sqlite", 0, 1}, {0}}};
static Type t205 = {VARIANT, 32, 1, 6, 0, 2, (Member[]){{"ok", &t204, 8}, {"err", &t8, 8}, {0}}};
IMPORT("kiln:host/sql@1.0.0", "get-dialect") void hostSqlGetDialect(i32 p0);
static void callSqlGetDialect(Core *flat) { hostSqlGetDialect(flat[0].i32); }

static Type t206 = {OPTION, 8, 1, 2, 0, 2, (Member[]){{"none", 0, 4}, {"some", &t95, 4}, {0}}};
static Type t207 = {FLOAT, 8, 0, 1, 0, 0, (Member[]){{0}}};
static Type t208 = {VARIANT, 16, 1, 3, 0, 7, (Member[]){{"null", 0, 8}, {"boolean", &t6, 8}, {"integer", &t13, 8}, {"real", &t207, 8}, {"text", &t1, 8}, {"bytes", &t12, 8}, {"timestamp", &t14, 8}, {0}}};
static Type t209 = {LIST, 8, 0, 2, &t208, 0, (Member[]){{0}}};
static Type t210 = {RECORD, 24, 0, 6, 0, 3, (Member[]){{"transaction", &t206, 0}, {"text", &t1, 8}, {"args", &t209, 16}, {0}}};
static Type t211 = {RECORD, 24, 0, 6, 0, 1, (Member[]){{"statement", &t210, 0}, {0}}};
static Type t212 = {OPTION, 16, 1, 2, 0, 2, (Member[]){{"none", 0, 8}, {"some", &t13, 8}, {0}}};
static Type t213 = {RECORD, 24, 0, 3, 0, 2, (Member[]){{"rowsAffected", &t13, 0}, {"lastInsertId", &t212, 8}, {0}}};
static Type t214 = {VARIANT, 32, 1, 6, 0, 2, (Member[]){{"ok", &t213, 8}, {"err", &t8, 8}, {0}}};
IMPORT("kiln:host/sql@1.0.0", "execute") void hostSqlExecute(i32 p0, i32 p1, i32 p2, i32 p3, i32 p4, i32 p5, i32 p6);
static void callSqlExecute(Core *flat) { hostSqlExecute(flat[0].i32, flat[1].i32, flat[2].i32, flat[3].i32, flat[4].i32, flat[5].i32, flat[6].i32); }

static Type t215 = {RECORD, 16, 0, 4, 0, 2, (Member[]){{"name", &t1, 0}, {"typeName", &t1, 8}, {0}}};
static Type t216 = {LIST, 8, 0, 2, &t215, 0, (Member[]){{0}}};
static Type t217 = {RECORD, 16, 0, 4, 0, 2, (Member[]){{"values", &t209, 0}, {"cursor", &t206, 8}, {0}}};
static Type t218 = {RECORD, 24, 0, 6, 0, 2, (Member[]){{"columns", &t216, 0}, {"first", &t217, 8}, {0}}};
static Type t219 = {VARIANT, 32, 1, 7, 0, 2, (Member[]){{"ok", &t218, 8}, {"err", &t8, 8}, {0}}};
IMPORT("kiln:host/sql@1.0.0", "query") void hostSqlQuery(i32 p0, i32 p1, i32 p2, i32 p3, i32 p4, i32 p5, i32 p6);
static void callSqlQuery(Core *flat) { hostSqlQuery(flat[0].i32, flat[1].i32, flat[2].i32, flat[3].i32, flat[4].i32, flat[5].i32, flat[6].i32); }

static Type t220 = {RECORD, 4, 0, 1, 0, 1, (Member[]){{"cursor", &t95, 0}, {0}}};
static Type t221 = {VARIANT, 32, 1, 6, 0, 2, (Member[]){{"ok", &t217, 8}, {"err", &t8, 8}, {0}}};
IMPORT("kiln:host/sql@1.0.0", "fetch") void hostSqlFetch(i32 p0, i32 p1);
static void callSqlFetch(Core *flat) { hostSqlFetch(flat[0].i32, flat[1].i32); }

IMPORT("kiln:host/sql@1.0.0", "close") void hostSqlClose(i32 p0, i32 p1);
static void callSqlClose(Core *flat) { hostSqlClose(flat[0].i32, flat[1].i32); }

static Type t222 = {ENUM, 1, 1, 1, 0, 4, (Member[]){{"standard", 0, 1}, {"read-committed", 0, 1}, {"repeatable-read", 0, 1}, {"serializable", 0, 1}, {0}}};
static Type t223 = {RECORD, 2, 0, 2, 0, 2, (Member[]){{"isolation", &t222, 0}, {"readOnly", &t6, 1}, {0}}};
IMPORT("kiln:host/sql@1.0.0", "begin") void hostSqlBegin(i32 p0, i32 p1, i32 p2);
static void callSqlBegin(Core *flat) { hostSqlBegin(flat[0].i32, flat[1].i32, flat[2].i32); }

static Type t224 = {RECORD, 4, 0, 1, 0, 1, (Member[]){{"transaction", &t95, 0}, {0}}};
IMPORT("kiln:host/sql@1.0.0", "commit") void hostSqlCommit(i32 p0, i32 p1);
static void callSqlCommit(Core *flat) { hostSqlCommit(flat[0].i32, flat[1].i32); }

IMPORT("kiln:host/sql@1.0.0", "rollback") void hostSqlRollback(i32 p0, i32 p1);
static void callSqlRollback(Core *flat) { hostSqlRollback(flat[0].i32, flat[1].i32); }

static Type t225 = {RECORD, 20, 0, 5, 0, 3, (Member[]){{"transaction", &t95, 0}, {"consumer", &t1, 4}, {"id", &t1, 12}, {0}}};
IMPORT("kiln:host/sql@1.0.0", "record-message") void hostSqlRecordMessage(i32 p0, i32 p1, i32 p2, i32 p3, i32 p4, i32 p5);
static void callSqlRecordMessage(Core *flat) { hostSqlRecordMessage(flat[0].i32, flat[1].i32, flat[2].i32, flat[3].i32, flat[4].i32, flat[5].i32); }

static Type t226 = {ENUM, 1, 1, 1, 0, 2, (Member[]){{"queue", 0, 1}, {"stream", 0, 1}, {0}}};
static Type t227 = {RECORD, 52, 0, 13, 0, 7, (Member[]){{"id", &t1, 0}, {"target", &t226, 8}, {"destination", &t1, 12}, {"key", &t1, 20}, {"kind", &t1, 28}, {"payload", &t12, 36}, {"metadata", &t37, 44}, {0}}};
static Type t228 = {RECORD, 56, 0, 14, 0, 2, (Member[]){{"transaction", &t95, 0}, {"event", &t227, 4}, {0}}};
IMPORT("kiln:host/sql@1.0.0", "add-event") void hostSqlAddEvent(i32 p0, i32 p1, i32 p2, i32 p3, i32 p4, i32 p5, i32 p6, i32 p7, i32 p8, i32 p9, i32 p10, i32 p11, i32 p12, i32 p13, i32 p14);
static void callSqlAddEvent(Core *flat) { hostSqlAddEvent(flat[0].i32, flat[1].i32, flat[2].i32, flat[3].i32, flat[4].i32, flat[5].i32, flat[6].i32, flat[7].i32, flat[8].i32, flat[9].i32, flat[10].i32, flat[11].i32, flat[12].i32, flat[13].i32, flat[14].i32); }

static Type t229 = {RECORD, 16, 0, 4, 0, 2, (Member[]){{"name", &t1, 0}, {"value", &t12, 8}, {0}}};
static Type t230 = {LIST, 8, 0, 2, &t229, 0, (Member[]){{0}}};
static Type t231 = {RECORD, 48, 0, 10, 0, 5, (Member[]){{"method", &t1, 0}, {"url", &t1, 8}, {"headers", &t230, 16}, {"body", &t12, 24}, {"streamed", &t212, 32}, {0}}};
static Type t232 = {RECORD, 48, 0, 10, 0, 1, (Member[]){{"request", &t231, 0}, {0}}};
IMPORT("kiln:host/fetch@1.0.0", "start") void hostFetchStart(i32 p0, i32 p1, i32 p2, i32 p3, i32 p4, i32 p5, i32 p6, i32 p7, i32 p8, i64 p9, i32 p10);
static void callFetchStart(Core *flat) { hostFetchStart(flat[0].i32, flat[1].i32, flat[2].i32, flat[3].i32, flat[4].i32, flat[5].i32, flat[6].i32, flat[7].i32, flat[8].i32, flat[9].i64, flat[10].i32); }

static Type t233 = {RECORD, 12, 0, 3, 0, 2, (Member[]){{"data", &t12, 0}, {"end", &t6, 8}, {0}}};
static Type t234 = {RECORD, 16, 0, 4, 0, 2, (Member[]){{"handle", &t95, 0}, {"piece", &t233, 4}, {0}}};
IMPORT("kiln:host/fetch@1.0.0", "write") void hostFetchWrite(i32 p0, i32 p1, i32 p2, i32 p3, i32 p4);
static void callFetchWrite(Core *flat) { hostFetchWrite(flat[0].i32, flat[1].i32, flat[2].i32, flat[3].i32, flat[4].i32); }

static Type t235 = {UNSIGNED, 2, 0, 1, 0, 0, (Member[]){{0}}};
static Type t236 = {RECORD, 32, 0, 6, 0, 4, (Member[]){{"status", &t235, 0}, {"proto", &t1, 4}, {"headers", &t230, 12}, {"contentLength", &t13, 24}, {0}}};
static Type t237 = {OPTION, 40, 1, 7, 0, 2, (Member[]){{"none", 0, 8}, {"some", &t236, 8}, {0}}};
static Type t238 = {VARIANT, 48, 1, 8, 0, 2, (Member[]){{"ok", &t237, 8}, {"err", &t8, 8}, {0}}};
IMPORT("kiln:host/fetch@1.0.0", "head") void hostFetchHead(i32 p0, i32 p1);
static void callFetchHead(Core *flat) { hostFetchHead(flat[0].i32, flat[1].i32); }

static Type t239 = {OPTION, 16, 1, 4, 0, 2, (Member[]){{"none", 0, 4}, {"some", &t233, 4}, {0}}};
static Type t240 = {VARIANT, 32, 1, 6, 0, 2, (Member[]){{"ok", &t239, 8}, {"err", &t8, 8}, {0}}};
IMPORT("kiln:host/fetch@1.0.0", "read") void hostFetchRead(i32 p0, i32 p1);
static void callFetchRead(Core *flat) { hostFetchRead(flat[0].i32, flat[1].i32); }

static Type t241 = {RECORD, 8, 0, 1, 0, 1, (Member[]){{"patience", &t7, 0}, {0}}};
IMPORT("kiln:host/fetch@1.0.0", "poll") void hostFetchPoll(i64 p0, i32 p1);
static void callFetchPoll(Core *flat) { hostFetchPoll(flat[0].i64, flat[1].i32); }

IMPORT("kiln:host/fetch@1.0.0", "close") void hostFetchClose(i32 p0, i32 p1);
static void callFetchClose(Core *flat) { hostFetchClose(flat[0].i32, flat[1].i32); }

static Type t242 = {RECORD, 32, 0, 7, 0, 4, (Member[]){{"name", &t1, 0}, {"operation", &t1, 8}, {"payload", &t12, 16}, {"timeout", &t7, 24}, {0}}};
IMPORT("kiln:host/extension@1.0.0", "call") void hostExtensionCall(i32 p0, i32 p1, i32 p2, i32 p3, i32 p4, i32 p5, i64 p6, i32 p7);
static void callExtensionCall(Core *flat) { hostExtensionCall(flat[0].i32, flat[1].i32, flat[2].i32, flat[3].i32, flat[4].i32, flat[5].i32, flat[6].i64, flat[7].i32); }

static Type t243 = {RECORD, 20, 0, 5, 0, 3, (Member[]){{"name", &t1, 0}, {"parent", &t95, 8}, {"attrs", &t3, 12}, {0}}};
IMPORT("kiln:host/telemetry@1.0.0", "start-span") void hostTelemetryStartSpan(i32 p0, i32 p1, i32 p2, i32 p3, i32 p4, i32 p5);
static void callTelemetryStartSpan(Core *flat) { hostTelemetryStartSpan(flat[0].i32, flat[1].i32, flat[2].i32, flat[3].i32, flat[4].i32, flat[5].i32); }

static Type t244 = {RECORD, 20, 0, 5, 0, 3, (Member[]){{"span", &t95, 0}, {"attrs", &t3, 4}, {"failure", &t1, 12}, {0}}};
IMPORT("kiln:host/telemetry@1.0.0", "end-span") void hostTelemetryEndSpan(i32 p0, i32 p1, i32 p2, i32 p3, i32 p4, i32 p5);
static void callTelemetryEndSpan(Core *flat) { hostTelemetryEndSpan(flat[0].i32, flat[1].i32, flat[2].i32, flat[3].i32, flat[4].i32, flat[5].i32); }

static Type t245 = {RECORD, 24, 0, 5, 0, 3, (Member[]){{"name", &t1, 0}, {"amount", &t207, 8}, {"labels", &t3, 16}, {0}}};
IMPORT("kiln:host/telemetry@1.0.0", "count") void hostTelemetryCount(i32 p0, i32 p1, f64 p2, i32 p3, i32 p4, i32 p5);
static void callTelemetryCount(Core *flat) { hostTelemetryCount(flat[0].i32, flat[1].i32, flat[2].f64, flat[3].i32, flat[4].i32, flat[5].i32); }

static Type t246 = {RECORD, 24, 0, 5, 0, 3, (Member[]){{"name", &t1, 0}, {"value", &t207, 8}, {"labels", &t3, 16}, {0}}};
IMPORT("kiln:host/telemetry@1.0.0", "gauge") void hostTelemetryGauge(i32 p0, i32 p1, f64 p2, i32 p3, i32 p4, i32 p5);
static void callTelemetryGauge(Core *flat) { hostTelemetryGauge(flat[0].i32, flat[1].i32, flat[2].f64, flat[3].i32, flat[4].i32, flat[5].i32); }

IMPORT("kiln:host/telemetry@1.0.0", "observe") void hostTelemetryObserve(i32 p0, i32 p1, f64 p2, i32 p3, i32 p4, i32 p5);
static void callTelemetryObserve(Core *flat) { hostTelemetryObserve(flat[0].i32, flat[1].i32, flat[2].f64, flat[3].i32, flat[4].i32, flat[5].i32); }

static Type t247 = {RECORD, 24, 0, 6, 0, 2, (Member[]){{"checkpoint", &t52, 0}, {"progress", &t53, 12}, {0}}};
IMPORT("kiln:host/job@1.0.0", "save") void hostJobSave(i32 p0, i32 p1, i32 p2, i32 p3, i32 p4, i32 p5, i32 p6);
static void callJobSave(Core *flat) { hostJobSave(flat[0].i32, flat[1].i32, flat[2].i32, flat[3].i32, flat[4].i32, flat[5].i32, flat[6].i32); }

static Type t248 = {RECORD, 4, 0, 1, 0, 1, (Member[]){{"max", &t95, 0}, {0}}};
static Type t249 = {VARIANT, 32, 1, 6, 0, 2, (Member[]){{"ok", &t233, 8}, {"err", &t8, 8}, {0}}};
IMPORT("kiln:host/http@1.0.0", "read") void hostHttpRead(i32 p0, i32 p1);
static void callHttpRead(Core *flat) { hostHttpRead(flat[0].i32, flat[1].i32); }

static Type t250 = {RECORD, 12, 0, 3, 0, 2, (Member[]){{"status", &t235, 0}, {"headers", &t230, 4}, {0}}};
static Type t251 = {OPTION, 16, 1, 4, 0, 2, (Member[]){{"none", 0, 4}, {"some", &t250, 4}, {0}}};
static Type t252 = {RECORD, 24, 0, 6, 0, 2, (Member[]){{"head", &t251, 0}, {"body", &t12, 16}, {0}}};
static Type t253 = {RECORD, 28, 0, 7, 0, 2, (Member[]){{"part", &t252, 0}, {"flush", &t6, 24}, {0}}};
IMPORT("kiln:host/http@1.0.0", "send") void hostHttpSend(i32 p0, i32 p1, i32 p2, i32 p3, i32 p4, i32 p5, i32 p6, i32 p7);
static void callHttpSend(Core *flat) { hostHttpSend(flat[0].i32, flat[1].i32, flat[2].i32, flat[3].i32, flat[4].i32, flat[5].i32, flat[6].i32, flat[7].i32); }

IMPORT("kiln:host/http@1.0.0", "end") void hostHttpEnd(i32 p0);
static void callHttpEnd(Core *flat) { hostHttpEnd(flat[0].i32); }

static Type t254 = {RECORD, 8, 0, 2, 0, 1, (Member[]){{"input", &t12, 0}, {0}}};
static Type t255 = {RECORD, 16, 0, 4, 0, 2, (Member[]){{"trigger", &t1, 0}, {"name", &t1, 8}, {0}}};
static Type t256 = {LIST, 8, 0, 2, &t255, 0, (Member[]){{0}}};
static Type t257 = {RECORD, 16, 0, 4, 0, 2, (Member[]){{"message", &t1, 0}, {"stack", &t1, 8}, {0}}};
static Type t258 = {VARIANT, 20, 1, 5, 0, 2, (Member[]){{"ok", &t256, 4}, {"err", &t257, 4}, {0}}};
EXPORT("kiln:host/lifecycle@1.0.0#init") i32 serveLifecycleInit(i32 p0, i32 p1) {
	static Function f = {"lifecycle", "init", &t254, &t258, false, true};
	Core flat[MAX_FLAT] = {{.i32 = p0}, {.i32 = p1}};
	serve(&f, flat);
	return flat[0].i32;
}

static Type t259 = {RECORD, 72, 0, 17, 0, 9, (Member[]){{"method", &t1, 0}, {"target", &t12, 8}, {"host", &t1, 16}, {"scheme", &t1, 24}, {"remoteAddr", &t1, 32}, {"proto", &t1, 40}, {"headers", &t230, 48}, {"contentLength", &t13, 56}, {"metadata", &t37, 64}, {0}}};
static Type t260 = {RECORD, 80, 0, 18, 0, 2, (Member[]){{"request", &t259, 0}, {"timeout", &t7, 72}, {0}}};
static Type t261 = {VARIANT, 28, 1, 7, 0, 2, (Member[]){{"ok", &t252, 4}, {"err", &t257, 4}, {0}}};
EXPORT("kiln:host/http-handler@1.0.0#handle") i32 serveHttpHandlerHandle(i32 p0) {
	static Function f = {"httpHandler", "handle", &t260, &t261, true, true};
	Core flat[MAX_FLAT] = {{.i32 = p0}};
	serve(&f, flat);
	return flat[0].i32;
}

static Type t262 = {RECORD, 80, 0, 17, 0, 2, (Member[]){{"job", &t48, 0}, {"timeout", &t7, 72}, {0}}};
static Type t263 = {RECORD, 32, 0, 6, 0, 2, (Member[]){{"failure", &t257, 0}, {"delay", &t57, 16}, {0}}};
static Type t264 = {VARIANT, 40, 1, 7, 0, 4, (Member[]){{"done", &t12, 8}, {"retry", &t263, 8}, {"snooze", &t7, 8}, {"permanent", &t257, 8}, {0}}};
EXPORT("kiln:host/job-handler@1.0.0#handle") i32 serveJobHandlerHandle(i32 p0) {
	static Function f = {"jobHandler", "handle", &t262, &t264, true, true};
	Core flat[MAX_FLAT] = {{.i32 = p0}};
	serve(&f, flat);
	return flat[0].i32;
}

static Type t265 = {VARIANT, 28, 1, 7, 0, 3, (Member[]){{"message", &t12, 4}, {"invalidation", &t156, 4}, {"resync", 0, 4}, {0}}};
static Type t266 = {RECORD, 48, 0, 10, 0, 3, (Member[]){{"topic", &t1, 0}, {"event", &t265, 8}, {"timeout", &t7, 40}, {0}}};
static Type t267 = {VARIANT, 20, 1, 5, 0, 2, (Member[]){{"ok", 0, 4}, {"err", &t257, 4}, {0}}};
EXPORT("kiln:host/message-handler@1.0.0#handle") i32 serveMessageHandlerHandle(i32 p0, i32 p1, i32 p2, i32 p3, i32 p4, i32 p5, i32 p6, i32 p7, i32 p8, i64 p9) {
	static Function f = {"messageHandler", "handle", &t266, &t267, false, true};
	Core flat[MAX_FLAT] = {{.i32 = p0}, {.i32 = p1}, {.i32 = p2}, {.i32 = p3}, {.i32 = p4}, {.i32 = p5}, {.i32 = p6}, {.i32 = p7}, {.i32 = p8}, {.i64 = p9}};
	serve(&f, flat);
	return flat[0].i32;
}

static Type t268 = {RECORD, 32, 0, 8, 0, 4, (Member[]){{"name", &t1, 0}, {"group", &t1, 8}, {"inbox", &t1, 16}, {"records", &t181, 24}, {0}}};
static Type t269 = {RECORD, 40, 0, 9, 0, 2, (Member[]){{"batch", &t268, 0}, {"timeout", &t7, 32}, {0}}};
static Type t270 = {RECORD, 28, 0, 7, 0, 3, (Member[]){{"failure", &t257, 0}, {"at", &t206, 16}, {"permanent", &t6, 24}, {0}}};
static Type t271 = {VARIANT, 32, 1, 8, 0, 2, (Member[]){{"ok", 0, 4}, {"err", &t270, 4}, {0}}};
EXPORT("kiln:host/stream-handler@1.0.0#handle") i32 serveStreamHandlerHandle(i32 p0, i32 p1, i32 p2, i32 p3, i32 p4, i32 p5, i32 p6, i32 p7, i64 p8) {
	static Function f = {"streamHandler", "handle", &t269, &t271, false, true};
	Core flat[MAX_FLAT] = {{.i32 = p0}, {.i32 = p1}, {.i32 = p2}, {.i32 = p3}, {.i32 = p4}, {.i32 = p5}, {.i32 = p6}, {.i32 = p7}, {.i64 = p8}};
	serve(&f, flat);
	return flat[0].i32;
}

Function imports[] = {
	{"log", "write", &t4, &t9, false, true, callLogWrite},
	{"kv", "get", &t10, &t18, false, true, callKvGet},
	{"kv", "getMany", &t20, &t22, false, true, callKvGetMany},
	{"kv", "set", &t24, &t26, false, true, callKvSet},
	{"kv", "compareAndSwap", &t27, &t26, false, true, callKvCompareAndSwap},
	{"kv", "delete", &t10, &t28, false, true, callKvDelete},
	{"kv", "exists", &t10, &t28, false, true, callKvExists},
	{"kv", "increment", &t29, &t30, false, true, callKvIncrement},
	{"kv", "add", &t29, &t9, false, true, callKvAdd},
	{"kv", "expire", &t31, &t28, false, true, callKvExpire},
	{"kv", "persist", &t10, &t28, false, true, callKvPersist},
	{"kv", "scan", &t33, &t36, false, true, callKvScan},
	{"queue", "enqueue", &t40, &t42, true, true, callQueueEnqueue},
	{"queue", "enqueueMany", &t44, &t46, false, true, callQueueEnqueueMany},
	{"queue", "dequeue", &t47, &t51, false, true, callQueueDequeue},
	{"queue", "heartbeat", &t54, &t55, false, true, callQueueHeartbeat},
	{"queue", "ack", &t56, &t9, false, true, callQueueAck},
	{"queue", "nack", &t58, &t9, false, true, callQueueNack},
	{"queue", "snooze", &t59, &t9, false, true, callQueueSnooze},
	{"queue", "release", &t60, &t9, false, true, callQueueRelease},
	{"queue", "cancel", &t61, &t28, false, true, callQueueCancel},
	{"queue", "status", &t61, &t66, false, true, callQueueStatus},
	{"queue", "wait", &t67, &t66, false, true, callQueueWait},
	{"queue", "list", &t69, &t72, false, true, callQueueList},
	{"queue", "stats", &t73, &t75, false, true, callQueueStats},
	{"blob", "put", &t79, &t82, true, true, callBlobPut},
	{"blob", "get", &t83, &t86, false, true, callBlobGet},
	{"blob", "head", &t10, &t88, false, true, callBlobHead},
	{"blob", "listObjects", &t89, &t92, false, true, callBlobListObjects},
	{"blob", "delete", &t10, &t9, false, true, callBlobDelete},
	{"blob", "copy", &t94, &t82, false, true, callBlobCopy},
	{"blob", "open", &t10, &t97, false, true, callBlobOpen},
	{"blob", "read", &t98, &t99, false, true, callBlobRead},
	{"blob", "create", &t100, &t101, false, true, callBlobCreate},
	{"blob", "write", &t102, &t9, false, true, callBlobWrite},
	{"blob", "commit", &t103, &t82, false, true, callBlobCommit},
	{"blob", "close", &t103, &t9, false, true, callBlobClose},
	{"blob", "presignDownload", &t104, &t106, false, true, callBlobPresignDownload},
	{"blob", "presignUpload", &t107, &t106, true, true, callBlobPresignUpload},
	{"blob", "completeUpload", &t108, &t82, false, true, callBlobCompleteUpload},
	{"auth", "hashPassword", &t109, &t110, false, true, callAuthHashPassword},
	{"auth", "verifyPassword", &t111, &t113, false, true, callAuthVerifyPassword},
	{"auth", "createSession", &t114, &t117, false, true, callAuthCreateSession},
	{"auth", "validateSession", &t118, &t120, false, true, callAuthValidateSession},
	{"auth", "revokeSession", &t118, &t28, false, true, callAuthRevokeSession},
	{"auth", "revokeSessions", &t121, &t30, false, true, callAuthRevokeSessions},
	{"auth", "createKey", &t122, &t125, false, true, callAuthCreateKey},
	{"auth", "verifyKey", &t118, &t127, false, true, callAuthVerifyKey},
	{"auth", "listKeys", &t128, &t131, false, true, callAuthListKeys},
	{"auth", "revokeKey", &t132, &t28, false, true, callAuthRevokeKey},
	{"auth", "createToken", &t133, &t135, false, true, callAuthCreateToken},
	{"auth", "consumeToken", &t136, &t137, false, true, callAuthConsumeToken},
	{"ratelimit", "check", &t141, &t143, false, true, callRatelimitCheck},
	{"ratelimit", "take", &t141, &t143, false, true, callRatelimitTake},
	{"ratelimit", "peek", &t141, &t143, false, true, callRatelimitPeek},
	{"ratelimit", "refund", &t141, &t143, false, true, callRatelimitRefund},
	{"ratelimit", "reset", &t144, &t9, false, true, callRatelimitReset},
	{"schedule", "set", &t147, &t149, true, true, callScheduleSet},
	{"schedule", "status", &t150, &t149, false, true, callScheduleStatus},
	{"schedule", "list", &t151, &t154, false, true, callScheduleList},
	{"schedule", "pause", &t150, &t149, false, true, callSchedulePause},
	{"schedule", "resume", &t150, &t149, false, true, callScheduleResume},
	{"schedule", "run", &t150, &t110, false, true, callScheduleRun},
	{"schedule", "delete", &t150, &t28, false, true, callScheduleDelete},
	{"pubsub", "publish", &t155, &t9, false, true, callPubsubPublish},
	{"pubsub", "invalidate", &t157, &t9, false, true, callPubsubInvalidate},
	{"pubsub", "presign", &t158, &t160, false, true, callPubsubPresign},
	{"pubsub", "presignForSession", &t161, &t160, false, true, callPubsubPresignForSession},
	{"config", "get", &t10, &t137, false, true, callConfigGet},
	{"config", "getMany", &t20, &t163, false, true, callConfigGetMany},
	{"config", "set", &t164, &t9, false, true, callConfigSet},
	{"config", "delete", &t10, &t28, false, true, callConfigDelete},
	{"config", "list", &t89, &t167, false, true, callConfigList},
	{"featureFlags", "evaluate", &t144, &t170, false, true, callFeatureFlagsEvaluate},
	{"secrets", "get", &t150, &t137, false, true, callSecretsGet},
	{"streams", "create", &t172, &t28, false, true, callStreamsCreate},
	{"streams", "append", &t175, &t178, false, true, callStreamsAppend},
	{"streams", "read", &t179, &t183, false, true, callStreamsRead},
	{"streams", "depth", &t150, &t30, false, true, callStreamsDepth},
	{"streams", "lag", &t184, &t30, false, true, callStreamsLag},
	{"streams", "createGroup", &t185, &t28, false, true, callStreamsCreateGroup},
	{"streams", "readGroup", &t186, &t188, false, true, callStreamsReadGroup},
	{"streams", "claim", &t189, &t188, false, true, callStreamsClaim},
	{"streams", "touch", &t190, &t30, false, true, callStreamsTouch},
	{"streams", "ack", &t191, &t30, false, true, callStreamsAck},
	{"streams", "pending", &t192, &t196, false, true, callStreamsPending},
	{"streams", "trim", &t198, &t30, false, true, callStreamsTrim},
	{"streams", "poll", &t199, &t188, false, true, callStreamsPoll},
	{"streams", "commit", &t200, &t9, false, true, callStreamsCommit},
	{"streams", "leave", &t201, &t9, false, true, callStreamsLeave},
	{"inbox", "first", &t202, &t28, false, true, callInboxFirst},
	{"inbox", "seen", &t202, &t28, false, true, callInboxSeen},
	{"sql", "getDialect", &t203, &t205, false, true, callSqlGetDialect},
	{"sql", "execute", &t211, &t214, false, true, callSqlExecute},
	{"sql", "query", &t211, &t219, false, true, callSqlQuery},
	{"sql", "fetch", &t220, &t221, false, true, callSqlFetch},
	{"sql", "close", &t220, &t9, false, true, callSqlClose},
	{"sql", "begin", &t223, &t101, false, true, callSqlBegin},
	{"sql", "commit", &t224, &t9, false, true, callSqlCommit},
	{"sql", "rollback", &t224, &t9, false, true, callSqlRollback},
	{"sql", "recordMessage", &t225, &t28, false, true, callSqlRecordMessage},
	{"sql", "addEvent", &t228, &t110, false, true, callSqlAddEvent},
	{"fetch", "start", &t232, &t101, false, true, callFetchStart},
	{"fetch", "write", &t234, &t28, false, true, callFetchWrite},
	{"fetch", "head", &t103, &t238, false, true, callFetchHead},
	{"fetch", "read", &t103, &t240, false, true, callFetchRead},
	{"fetch", "poll", &t241, &t9, false, true, callFetchPoll},
	{"fetch", "close", &t103, &t9, false, true, callFetchClose},
	{"extension", "call", &t242, &t99, false, true, callExtensionCall},
	{"telemetry", "startSpan", &t243, &t101, false, true, callTelemetryStartSpan},
	{"telemetry", "endSpan", &t244, &t9, false, true, callTelemetryEndSpan},
	{"telemetry", "count", &t245, &t9, false, true, callTelemetryCount},
	{"telemetry", "gauge", &t246, &t9, false, true, callTelemetryGauge},
	{"telemetry", "observe", &t246, &t9, false, true, callTelemetryObserve},
	{"job", "save", &t247, &t9, false, true, callJobSave},
	{"http", "read", &t248, &t249, false, true, callHttpRead},
	{"http", "send", &t253, &t9, false, true, callHttpSend},
	{"http", "end", &t203, &t9, false, true, callHttpEnd},
	{0},
};
