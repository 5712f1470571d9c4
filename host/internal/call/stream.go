package call

import (
	"bytes"
	"context"
	"errors"
	"log/slog"
	"time"

	"github.com/kilnhost/kiln/host/internal/bindings"
	"github.com/kilnhost/kiln/host/internal/catalog"
	"github.com/kilnhost/kiln/host/internal/journal"
	"github.com/kilnhost/kiln/host/internal/telemetry"
	"github.com/kilnhost/kiln/plugins"
	"github.com/kilnhost/kiln/primitives"
	"github.com/kilnhost/kiln/primitives/fault"
	"github.com/kilnhost/kiln/runtime"
	"github.com/kilnhost/kiln/tenants"
)

// Stream hands a batch to a plugin, whose host functions use the given tenant. If the handler is at
// fault the error is a *bindings.Setback. Any other says nothing about the records.
func (p *Path) Stream(ctx context.Context, version *catalog.Version, tenant *primitives.Tenant, batch bindings.Batch, timeout time.Duration) error {
	leave, err := p.enter(version.Tenant)
	if err != nil {
		return fault.Wrap(fault.Throttled, err, "%s", fault.From(err).Message) // The records wait.
	}
	defer leave()
	ctx, c, err := p.begin(batch.Records[0].Context(ctx), version, telemetry.Origin{
		Trigger: telemetry.Stream, Destination: batch.Stream, Group: batch.Group, Records: len(batch.Records),
	})
	for i := 0; i < len(batch.Records) && c.telemetry.Traced(); i++ {
		c.telemetry.Link(batch.Records[i].Context(context.Background()))
	}
	if err != nil {
		c.end(ctx, err)
		return fault.Wrap(fault.Unavailable, err, "the plugin cannot be started: %v", err)
	}
	c.use(tenant)
	c.log.Trigger, c.log.Subject = "stream", batch.Stream
	setback, err := c.runBatch(ctx, c.deadline(timeout), batch)
	if err != nil {
		setback = &bindings.Setback{Err: err, At: -1}
	}
	if setback == nil {
		c.end(ctx, nil)
		return nil
	}
	stopped := ctx.Err() != nil || c.account.Tenant().State != tenants.Active
	c.end(ctx, setback.Err)
	// Host functions fail at the deadline too, and that is the handler's own doing.
	outage := c.scope.Outage && !errors.Is(err, ErrTimeout) || errors.Is(err, fault.Unavailable)
	if stopped || outage {
		return fault.Wrap(fault.Unavailable, setback.Err, "the handler was stopped, or failed during an outage")
	}
	return setback
}

// runBatch runs a plain program once for each record, with the payload on stdin.
func (c *call) runBatch(ctx context.Context, deadline time.Time, batch bindings.Batch) (setback *bindings.Setback, err error) {
	if !c.program.IsCommand() {
		err = c.run(ctx, deadline, func(in *runtime.Instance) (err error) {
			setback, err = bindings.HandleStream(in, batch)
			return err
		})
		return setback, err
	}
	for i, record := range batch.Records {
		env := []string{"KILN_STREAM=" + batch.Stream, "KILN_GROUP=" + batch.Group, "KILN_MESSAGE_ID=" + record.MessageID}
		if err := c.runCommand(ctx, deadline, env, bytes.NewReader(record.Payload), &c.log.Stdout); errors.Is(err, fault.Unavailable) {
			return nil, err
		} else if err != nil {
			return &bindings.Setback{Err: err, At: i}, nil
		}
	}
	return nil, nil
}

// Alert puts a line of the host's own in a plugin's log.
func (p *Path) Alert(ctx context.Context, version *catalog.Version, message error) {
	var log journal.CallLog
	log.Open(ctx, p.config.Journal, version.Tenant, plugins.LogEntry{Plugin: version.Plugin, Version: version.Number, Call: newID()})
	log.Log(slog.LevelError, message.Error(), nil)
	log.Close(nil)
}
