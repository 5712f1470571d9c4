package bindings

import (
	"context"
	"time"

	"github.com/kilnhost/kiln/primitives/fault"
	"github.com/kilnhost/kiln/primitives/stream"
	"github.com/kilnhost/kiln/primitives/wire"
)

type streamsHost struct{ *Scope }

func (streamsHost) policy() policy { return policy{grant: "stream", blocks: true} }

func streamsPlaceOf(p stream.Place) streamsPlace {
	return streamsPlace{Partition: int32(p.Partition), Offset: p.Offset, ID: p.ID}
}

func streamsRecordOf(r stream.Record) streamsStoredRecord {
	return streamsStoredRecord{
		Content: streamsNewRecord{Key: r.Key, Payload: r.Payload, Metadata: pairsOf(r.Metadata), EventID: r.EventID},
		Place:   streamsPlaceOf(r.Place), Time: r.Time, MessageID: r.MessageID, Deliveries: int32(r.Deliveries), Receipt: r.Receipt, Damage: r.Damage,
	}
}

func groupName(name, group string) stream.GroupName {
	return stream.GroupName{Stream: name, Group: group}
}

// direct makes a request that an atomic call could not stage.
func direct[Request, Result any](ctx context.Context, h streamsHost, what string, do func(*stream.Handle, context.Context, Request) (Result, error), request Request) (result Result, err error) {
	if err := h.unstaged("stream " + what); err != nil {
		return result, err
	}
	return do(h.Tenant.Stream(), ctx, request)
}

func (h streamsHost) Create(ctx context.Context, name string, model streamsModel, partitions int32, maxAge time.Duration) (bool, error) {
	result, err := direct(ctx, h, "create", (*stream.Handle).Create, stream.CreateRequest{
		Stream: name, Model: stream.Model(streamsModelNames[model]), Partitions: int(partitions), MaxAge: wire.Duration(maxAge),
	})
	return result.Created, err
}

func (h streamsHost) Append(ctx context.Context, name string, records []streamsNewRecord) ([]streamsPlace, error) {
	result, err := h.Tenant.Stream().Append(ctx, stream.AppendRequest{Stream: name, Records: each(records, func(r streamsNewRecord) stream.NewRecord {
		return stream.NewRecord{Key: r.Key, Payload: r.Payload, Metadata: metadataOf(r.Metadata), EventID: r.EventID}
	})})
	return each(result.Places, streamsPlaceOf), err
}

func (h streamsHost) Read(ctx context.Context, name, start, cursor string, most int32, wait time.Duration) (streamsPage, error) {
	result, err := h.Tenant.Stream().Read(ctx, stream.ReadRequest{Stream: name, From: stream.Position(start), Cursor: cursor, Max: int(most), Wait: wire.Duration(wait)})
	return streamsPage{Records: each(result.Records, streamsRecordOf), Cursor: result.Cursor}, err
}

func (h streamsHost) Depth(ctx context.Context, name string) (int64, error) {
	result, err := h.Tenant.Stream().Depth(ctx, stream.Name{Stream: name})
	return result.Records, err
}

func (h streamsHost) Lag(ctx context.Context, name, group string) (int64, error) {
	if group == "" {
		return 0, fault.New(fault.Invalid, "group is empty")
	}
	result, err := h.Tenant.Stream().Lag(ctx, stream.LagRequest{Stream: name, Group: group})
	if err != nil {
		return 0, err
	}
	return result.Groups[0].Lag, nil
}

func (h streamsHost) CreateGroup(ctx context.Context, name, group, start string) (bool, error) {
	result, err := direct(ctx, h, "create-group", (*stream.Handle).CreateGroup, stream.CreateGroupRequest{GroupName: groupName(name, group), Start: stream.Position(start)})
	return result.Created, err
}

func (h streamsHost) ReadGroup(ctx context.Context, name, group, consumer string, most int32, wait time.Duration) (streamsDelivery, error) {
	result, err := direct(ctx, h, "read-group", (*stream.Handle).ReadGroup, stream.ReadGroupRequest{
		GroupName: groupName(name, group), Consumer: consumer, Max: int(most), Wait: wire.Duration(wait),
	})
	return streamsDelivery{Records: each(result.Records, streamsRecordOf), Inbox: result.Inbox}, err
}

func (h streamsHost) Claim(ctx context.Context, name, group, consumer string, minIdle time.Duration, most int32) (streamsDelivery, error) {
	result, err := direct(ctx, h, "claim", (*stream.Handle).Claim, stream.ClaimRequest{
		GroupName: groupName(name, group), Consumer: consumer, MinIdle: wire.Duration(minIdle), Max: int(most),
	})
	return streamsDelivery{Records: each(result.Records, streamsRecordOf), Inbox: result.Inbox}, err
}

func (h streamsHost) Touch(ctx context.Context, name, group, consumer string, ids []string) (int64, error) {
	result, err := direct(ctx, h, "touch", (*stream.Handle).Touch, stream.TouchRequest{GroupName: groupName(name, group), Consumer: consumer, IDs: ids})
	return result.Entries, err
}

func (h streamsHost) Ack(ctx context.Context, name, group string, ids []string) (int64, error) {
	result, err := direct(ctx, h, "ack", (*stream.Handle).Ack, stream.AckRequest{GroupName: groupName(name, group), IDs: ids})
	return result.Entries, err
}

func (h streamsHost) Pending(ctx context.Context, name, group, cursor string, limit int32) (streamsPendingPage, error) {
	result, err := h.Tenant.Stream().Pending(ctx, stream.PendingRequest{GroupName: groupName(name, group), Cursor: cursor, Limit: int(limit)})
	return streamsPendingPage{Cursor: result.Cursor, Entries: each(result.Entries, func(p stream.Pending) streamsPendingEntry {
		return streamsPendingEntry{ID: p.ID, Consumer: p.Consumer, Idle: p.Idle.Std(), Deliveries: int32(p.Deliveries)}
	})}, err
}

func (h streamsHost) Trim(ctx context.Context, name string, cut streamsCut) (int64, error) {
	result, err := direct(ctx, h, "trim", (*stream.Handle).Trim, stream.TrimRequest{
		Stream: name, Acked: cut.Case == streamsCutAcked, Keep: cut.Keep, Before: stream.Position(cut.Before),
	})
	return result.Entries, err
}

func (h streamsHost) Poll(ctx context.Context, name, group, member string, lease time.Duration, most int32, wait time.Duration) (streamsDelivery, error) {
	result, err := direct(ctx, h, "poll", (*stream.Handle).Poll, stream.PollRequest{
		Member: stream.Member{GroupName: groupName(name, group), Member: member}, Lease: wire.Duration(lease), Max: int(most), Wait: wire.Duration(wait),
	})
	return streamsDelivery{Records: each(result.Records, streamsRecordOf), Inbox: result.Inbox}, err
}

func (h streamsHost) Commit(ctx context.Context, name, group string, receipts []string) error {
	if err := h.unstaged("stream commit"); err != nil {
		return err
	}
	return h.Tenant.Stream().Commit(ctx, stream.CommitRequest{GroupName: groupName(name, group), Receipts: receipts})
}

func (h streamsHost) Leave(ctx context.Context, name, group, member string) error {
	if err := h.unstaged("stream leave"); err != nil {
		return err
	}
	return h.Tenant.Stream().Leave(ctx, stream.Member{GroupName: groupName(name, group), Member: member})
}
