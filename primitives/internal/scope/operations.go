package scope

// effect is what an operation can do to the amount that its tenant stores.
type effect int

const (
	// addsNothing is for an operation that reads, deletes, or changes a bounded part of a row that has been paid for.
	// It works whatever the tenant's quota, and may not call [Admit].
	addsNothing effect = iota + 1
	// adds is for an operation that can store more. It must call [Admit] before it writes, with a zero growth if
	// it adds nothing this time.
	adds
	// addsAtCommit is adds for an operation whose write an atomic call stages. There its room is held until the call ends.
	addsAtCommit
	// addsInSteps is adds for an operation that may have stored a part when it fails.
	addsInSteps
	// mayAdd is for the tenant's own SQL, where only the database can tell a write from a read. Its session
	// asks for room, in a reservation from [Scope.Reserve].
	mayAdd
)

// operations declares every operation of every handle. [Call] refuses one that is not here.
var operations = map[string]effect{
	"auth.create_key":       adds,
	"auth.create_session":   adds,
	"auth.create_token":     adds,
	"auth.consume_token":    addsNothing,
	"auth.hash_password":    addsNothing,
	"auth.list_keys":        addsNothing,
	"auth.revoke_key":       addsNothing,
	"auth.revoke_session":   addsNothing,
	"auth.revoke_sessions":  addsNothing,
	"auth.validate_session": addsNothing,
	"auth.verify_key":       addsNothing,
	"auth.verify_password":  addsNothing,

	// These admit the object's row. Its bytes are admitted as they arrive, under the writer's own reservation.
	"blob.complete_upload":  adds,
	"blob.copy":             adds,
	"blob.create":           adds,
	"blob.presign_upload":   adds,
	"blob.put":              adds,
	"blob.upload":           adds,
	"blob.commit":           addsNothing,
	"blob.delete":           addsNothing,
	"blob.get":              addsNothing,
	"blob.head":             addsNothing,
	"blob.list":             addsNothing,
	"blob.open":             addsNothing,
	"blob.presign_download": addsNothing,

	"config.set":        adds,
	"flag.set":          adds,
	"secret.set":        adds,
	"config.delete":     addsNothing,
	"config.get":        addsNothing,
	"config.get_many":   addsNothing,
	"config.list":       addsNothing,
	"flag.delete":       addsNothing,
	"flag.evaluate":     addsNothing,
	"flag.evaluate_all": addsNothing,
	"flag.get":          addsNothing,
	"flag.list":         addsNothing,
	"secret.delete":     addsNothing,
	"secret.get":        addsNothing,
	"secret.list":       addsNothing,

	"inbox.record": addsAtCommit,
	"inbox.forget": addsNothing,
	"inbox.seen":   addsNothing,

	"kv.add":              addsAtCommit,
	"kv.compare_and_swap": addsAtCommit,
	"kv.increment":        addsAtCommit,
	"kv.set":              addsAtCommit,
	"kv.delete":           addsNothing,
	"kv.exists":           addsNothing,
	"kv.expire":           addsNothing,
	"kv.get":              addsNothing,
	"kv.get_many":         addsNothing,
	"kv.persist":          addsNothing,
	"kv.scan":             addsNothing,

	"outbox.add":     mayAdd,
	"outbox.attach":  addsNothing, // Only the operator attaches, and outbox.MaxSources at most.
	"outbox.detach":  addsNothing,
	"outbox.discard": addsNothing,
	"outbox.prune":   addsNothing,
	"outbox.relay":   addsNothing, // Each delivery is an enqueue or an append of its own.
	"outbox.requeue": addsNothing,
	"outbox.sources": addsNothing,
	"outbox.status":  addsNothing,

	"pubsub.presign":   addsNothing,
	"pubsub.publish":   addsNothing,
	"pubsub.subscribe": addsNothing,

	"queue.ack":            addsAtCommit,
	"queue.enqueue":        addsAtCommit,
	"queue.enqueue_many":   addsAtCommit,
	"queue.settle":         addsAtCommit,
	"queue.redrive":        addsInSteps,
	"queue.configure":      adds,
	"queue.heartbeat":      adds,
	"queue.heartbeat_many": adds,
	"queue.pause":          adds,
	"queue.resume":         adds,
	"queue.cancel":         addsNothing,
	"queue.dequeue":        addsNothing,
	"queue.list":           addsNothing,
	"queue.nack":           addsNothing,
	"queue.purge":          addsNothing,
	"queue.queues":         addsNothing,
	"queue.release":        addsNothing,
	"queue.retry":          addsNothing,
	"queue.snooze":         addsNothing,
	"queue.stats":          addsNothing,
	"queue.status":         addsNothing,
	"queue.wait":           addsNothing,

	"ratelimit.check":  adds,
	"ratelimit.take":   adds,
	"ratelimit.peek":   addsNothing,
	"ratelimit.refund": addsNothing,
	"ratelimit.reset":  addsNothing,

	"schedule.run":         adds,
	"schedule.set":         adds,
	"schedule.delete":      addsNothing,
	"schedule.diagnostics": addsNothing,
	"schedule.list":        addsNothing,
	"schedule.pause":       addsNothing,
	"schedule.resume":      addsNothing,
	"schedule.status":      addsNothing,

	"sql.begin":          mayAdd,
	"sql.commit":         mayAdd,
	"sql.execute":        mayAdd,
	"sql.execute_script": mayAdd,
	"sql.migrate":        mayAdd,
	"sql.query":          mayAdd,
	"sql.record_message": mayAdd,
	"sql.attach":         addsNothing,
	"sql.describe":       addsNothing,
	"sql.detach":         addsNothing,

	"stream.append":       addsAtCommit,
	"stream.dead_letter":  addsAtCommit,
	"stream.bind":         adds,
	"stream.create":       adds,
	"stream.create_group": adds,
	"stream.ack":          addsNothing,
	"stream.claim":        addsNothing,
	"stream.commit":       addsNothing,
	"stream.delete":       addsNothing,
	"stream.delete_group": addsNothing,
	"stream.depth":        addsNothing,
	"stream.fetch":        addsNothing,
	"stream.join":         addsNothing, // A group has stream.MaxMembers at most.
	"stream.inspect":      addsNothing,
	"stream.lag":          addsNothing,
	"stream.leave":        addsNothing,
	"stream.list":         addsNothing,
	"stream.pause":        addsNothing,
	"stream.pending":      addsNothing,
	"stream.poll":         addsNothing,
	"stream.read":         addsNothing,
	"stream.read_group":   addsNothing, // Pending entries are measured, but a full tenant must be able to drain a stream.
	"stream.redeliver":    addsNothing,
	"stream.reset":        addsNothing,
	"stream.resume":       addsNothing,
	"stream.touch":        addsNothing,
	"stream.trim":         addsNothing,
	"stream.watch":        addsNothing,
}
