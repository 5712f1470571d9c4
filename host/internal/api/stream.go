package api

import (
	"github.com/kilnhost/kiln/primitives"
	"github.com/kilnhost/kiln/primitives/inbox"
	"github.com/kilnhost/kiln/primitives/stream"
)

func (a *api) streamRoutes() {
	type handle = *stream.Handle
	of := (*primitives.Tenant).Stream
	data(a, of, "stream/create", roleAdmin, "Make a stream", handle.Create)
	data(a, of, "stream/bind", roleOperator, "Make a stream of an existing Redis stream or Kafka topic", handle.Bind)
	data(a, of, "stream/delete", roleAdmin, "Remove a stream with its groups and records", action(handle.Delete))
	data(a, of, "stream/list", roleRead, "List streams", handle.List)
	data(a, of, "stream/depth", roleRead, "Describe a stream and how much it holds", handle.Depth)
	data(a, of, "stream/append", roleData, "Add records", handle.Append)
	data(a, of, "stream/read", roleRead, "Read records without a group", handle.Read)

	data(a, of, "stream/create-group", roleData, "Make a consumer group", handle.CreateGroup)
	data(a, of, "stream/delete-group", roleAdmin, "Remove a consumer group", action(handle.DeleteGroup))
	data(a, of, "stream/lag", roleRead, "Show how far groups are behind, and which partitions are paused", handle.Lag)
	data(a, of, "stream/reset", roleAdmin, "Move a group, to replay or to skip records", action(handle.Reset))
	data(a, of, "stream/pause", roleAdmin, "Stop deliveries to a group", action(handle.Pause))
	data(a, of, "stream/resume", roleAdmin, "Resume deliveries to a group", action(handle.Resume))

	data(a, of, "stream/read-group", roleData, "Take an ack-stream's new entries for a consumer", handle.ReadGroup)
	data(a, of, "stream/claim", roleData, "Take over pending entries that have been idle", handle.Claim)
	data(a, of, "stream/touch", roleData, "Restart the idle time of pending entries", handle.Touch)
	data(a, of, "stream/ack", roleData, "Acknowledge entries", handle.Ack)
	data(a, of, "stream/pending", roleRead, "List a group's pending entries", handle.Pending)
	data(a, of, "stream/trim", roleData, "Remove an ack-stream's oldest entries", handle.Trim)

	data(a, of, "stream/poll", roleData, "Join a commit-stream's group and get the member's records", handle.Poll)
	data(a, of, "stream/join", roleData, "Extend a member's lease", handle.Join)
	data(a, of, "stream/commit", roleData, "Move a group past records", action(handle.Commit))
	data(a, of, "stream/leave", roleData, "Give a member's partitions up", action(handle.Leave))

	inboxOf := (*primitives.Tenant).Inbox
	data(a, inboxOf, "inbox/seen", roleRead, "Ask which messages a consumer has handled", (*inbox.Handle).Seen)
	data(a, inboxOf, "inbox/record", roleData, "Note a message as handled", (*inbox.Handle).Record)
	data(a, inboxOf, "inbox/forget", roleData, "Let a message be handled again", (*inbox.Handle).Forget)
}
