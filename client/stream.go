package client

import (
	"context"

	"github.com/kilnhost/kiln/primitives/stream"
)

// Stream has the methods of [stream.Handle], with the same promises.
type Stream struct{ tenant *Tenant }

// Stream returns the tenant's streams.
func (t *Tenant) Stream() Stream { return Stream{t} }

// Create makes a stream.
func (c Stream) Create(ctx context.Context, request stream.CreateRequest) (stream.CreateResult, error) {
	return post[stream.CreateResult](ctx, c.tenant, "stream/create", request)
}

// Bind makes a stream of an existing Redis stream or Kafka topic.
func (c Stream) Bind(ctx context.Context, request stream.BindRequest) (stream.CreateResult, error) {
	return post[stream.CreateResult](ctx, c.tenant, "stream/bind", request)
}

// Delete removes a stream.
func (c Stream) Delete(ctx context.Context, request stream.Name) error {
	return act(ctx, c.tenant, "stream/delete", request)
}

// List lists streams by name.
func (c Stream) List(ctx context.Context, request stream.ListRequest) (stream.ListResult, error) {
	return post[stream.ListResult](ctx, c.tenant, "stream/list", request)
}

// Depth describes a stream.
func (c Stream) Depth(ctx context.Context, request stream.Name) (stream.Depth, error) {
	return post[stream.Depth](ctx, c.tenant, "stream/depth", request)
}

// Append adds records in order.
func (c Stream) Append(ctx context.Context, request stream.AppendRequest) (stream.AppendResult, error) {
	return post[stream.AppendResult](ctx, c.tenant, "stream/append", request)
}

// Read returns records without a group.
func (c Stream) Read(ctx context.Context, request stream.ReadRequest) (stream.ReadResult, error) {
	return post[stream.ReadResult](ctx, c.tenant, "stream/read", request)
}

// CreateGroup makes a group.
func (c Stream) CreateGroup(ctx context.Context, request stream.CreateGroupRequest) (stream.CreateGroupResult, error) {
	return post[stream.CreateGroupResult](ctx, c.tenant, "stream/create-group", request)
}

// DeleteGroup removes a group.
func (c Stream) DeleteGroup(ctx context.Context, request stream.GroupName) error {
	return act(ctx, c.tenant, "stream/delete-group", request)
}

// Lag reports on one group or on all.
func (c Stream) Lag(ctx context.Context, request stream.LagRequest) (stream.LagResult, error) {
	return post[stream.LagResult](ctx, c.tenant, "stream/lag", request)
}

// Reset moves a group.
func (c Stream) Reset(ctx context.Context, request stream.ResetRequest) error {
	return act(ctx, c.tenant, "stream/reset", request)
}

// Pause stops deliveries to a group.
func (c Stream) Pause(ctx context.Context, request stream.PauseRequest) error {
	return act(ctx, c.tenant, "stream/pause", request)
}

// Resume undoes Pause.
func (c Stream) Resume(ctx context.Context, request stream.PauseRequest) error {
	return act(ctx, c.tenant, "stream/resume", request)
}

// ReadGroup gives an ack-stream's new entries to a consumer.
func (c Stream) ReadGroup(ctx context.Context, request stream.ReadGroupRequest) (stream.Delivery, error) {
	return post[stream.Delivery](ctx, c.tenant, "stream/read-group", request)
}

// Claim takes over pending entries that have been idle.
func (c Stream) Claim(ctx context.Context, request stream.ClaimRequest) (stream.Delivery, error) {
	return post[stream.Delivery](ctx, c.tenant, "stream/claim", request)
}

// Touch restarts the idle time of pending entries.
func (c Stream) Touch(ctx context.Context, request stream.TouchRequest) (stream.Count, error) {
	return post[stream.Count](ctx, c.tenant, "stream/touch", request)
}

// Ack acknowledges entries.
func (c Stream) Ack(ctx context.Context, request stream.AckRequest) (stream.Count, error) {
	return post[stream.Count](ctx, c.tenant, "stream/ack", request)
}

// Pending lists a group's pending entries.
func (c Stream) Pending(ctx context.Context, request stream.PendingRequest) (stream.PendingResult, error) {
	return post[stream.PendingResult](ctx, c.tenant, "stream/pending", request)
}

// Trim removes an ack-stream's oldest entries.
func (c Stream) Trim(ctx context.Context, request stream.TrimRequest) (stream.Count, error) {
	return post[stream.Count](ctx, c.tenant, "stream/trim", request)
}

// Poll joins a commit-stream's group and returns the member's records.
func (c Stream) Poll(ctx context.Context, request stream.PollRequest) (stream.PollResult, error) {
	return post[stream.PollResult](ctx, c.tenant, "stream/poll", request)
}

// Join extends a member's lease.
func (c Stream) Join(ctx context.Context, request stream.JoinRequest) (stream.JoinResult, error) {
	return post[stream.JoinResult](ctx, c.tenant, "stream/join", request)
}

// Commit moves a group past records.
func (c Stream) Commit(ctx context.Context, request stream.CommitRequest) error {
	return act(ctx, c.tenant, "stream/commit", request)
}

// Leave gives a member's partitions up.
func (c Stream) Leave(ctx context.Context, request stream.Member) error {
	return act(ctx, c.tenant, "stream/leave", request)
}
