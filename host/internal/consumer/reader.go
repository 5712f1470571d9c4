package consumer

import (
	"context"
	"errors"
	"fmt"
	"sync/atomic"
	"time"

	"github.com/kilnhost/kiln/plugins"
	"github.com/kilnhost/kiln/primitives"
	"github.com/kilnhost/kiln/primitives/fault"
	"github.com/kilnhost/kiln/primitives/stream"
)

const (
	// The pause after a failure that is no record's fault doubles between these.
	minPause, maxPause = 100 * time.Millisecond, 5 * time.Second
	// quietFor follows a warning, so that an outage makes a few lines.
	quietFor = time.Minute
)

// reader is one trigger on this host.
type reader struct {
	Config
	plugin  string
	trigger plugins.Stream
	tenant  *primitives.Tenant
	// name is the member's or consumer's.
	name  string
	slots chan struct{}
	// reading ends when no more work may begin.
	reading  context.Context
	warnedAt atomic.Int64
}

// run starts over whenever the stream or the group goes, since either may come back as another.
func (r *reader) run(ctx context.Context) {
	for pause := minPause; r.reading.Err() == nil; pause = min(2*pause, maxPause) {
		depth, err := r.tenant.Stream().Depth(r.reading, stream.Name{Stream: r.trigger.Name})
		if err == nil {
			_, err = r.tenant.Stream().CreateGroup(r.reading, stream.CreateGroupRequest{GroupName: r.trigger.GroupName(), Start: r.trigger.Start})
		}
		if err == nil && depth.Model == stream.AckModel {
			err = r.readEntries(ctx)
		} else if err == nil {
			err = r.readPartitions(ctx)
		}
		r.warn(err)
		_ = r.sleep(ctx, pause)
	}
}

func (r *reader) warn(err error) {
	if now, last := time.Now().UnixNano(), r.warnedAt.Load(); err != nil && r.reading.Err() == nil && now-last > int64(quietFor) && r.warnedAt.CompareAndSwap(last, now) {
		r.Logger.Warn("cannot consume a stream; trying again", "tenant", r.tenant.Name(), "stream", r.trigger.Name, "group", r.trigger.Group, "error", err)
	}
}

// alert tells both the operator and the plugin's owner.
func (r *reader) alert(partition int, reason string) {
	r.Logger.Error("a partition is paused", "tenant", r.tenant.Name(), "stream", r.trigger.Name, "group", r.trigger.Group, "partition", partition)
	if version := r.Catalog.Plugin(r.tenant.Name(), r.plugin); version != nil {
		defer version.Release()
		r.Calls.Alert(r.reading, version, fmt.Errorf("partition %d of stream %q is paused for group %q until `kiln stream resume`: %s", partition, r.trigger.Name, r.trigger.Group, reason))
	}
}

// sleep ends early, with an error, if the work is lost or the reader stops.
func (r *reader) sleep(ctx context.Context, d time.Duration) error {
	select {
	case <-time.After(d):
		return nil
	case <-ctx.Done():
		return ctx.Err()
	case <-r.reading.Done():
		return r.reading.Err()
	}
}

// insist repeats an idempotent step through an outage.
func (r *reader) insist(ctx context.Context, step func() error) error {
	for pause := minPause; ; pause = min(2*pause, maxPause) {
		err := step()
		if f, ok := errors.AsType[*fault.Error](err); !ok || !f.Code.Retryable() && f.Code != fault.Uncertain || ctx.Err() != nil {
			return err
		}
		r.warn(err)
		if r.sleep(ctx, pause) != nil {
			return err
		}
	}
}

// beat is how often a lease is extended.
func (r *reader) beat() time.Duration { return min(r.trigger.Lease.Std()/3, 2*time.Second) }
