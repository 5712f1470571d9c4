package call

import (
	"bytes"
	"context"
	"encoding/json"

	"github.com/kilnhost/kiln/host/internal/bindings"
	"github.com/kilnhost/kiln/host/internal/catalog"
	"github.com/kilnhost/kiln/host/internal/telemetry"
	"github.com/kilnhost/kiln/primitives/pubsub"
	"github.com/kilnhost/kiln/runtime"
)

// Message hands a message to a plugin, unless the host has no room for the call. A failure goes to
// the plugin's log.
func (p *Path) Message(ctx context.Context, version *catalog.Version, message pubsub.Message) (admitted bool) {
	leave, err := p.enter(version.Tenant)
	if err != nil {
		return false
	}
	defer leave()
	ctx, c, err := p.begin(ctx, version, telemetry.Origin{Trigger: telemetry.Topic, Destination: message.Topic})
	if c.log.Trigger, c.log.Subject = "topic", message.Topic; err == nil {
		err = c.runMessage(ctx, message)
	}
	c.end(ctx, err)
	return true
}

func (c *call) runMessage(ctx context.Context, message pubsub.Message) error {
	deadline := c.deadline(c.version.Manifest.Limits.Timeout.Std())
	if !c.program.IsCommand() {
		return c.run(ctx, deadline, func(in *runtime.Instance) error { return bindings.HandleMessage(in, message) })
	}
	// A plain program would take a resync for an empty message.
	if message.Kind == pubsub.KindResync {
		return nil
	}
	input := []byte(message.Payload)
	if message.Invalidation != nil {
		input, _ = json.Marshal(message.Invalidation) // Strings always encode.
	}
	env := []string{"KILN_TOPIC=" + message.Topic, "KILN_MESSAGE_KIND=" + string(message.Kind)}
	return c.runCommand(ctx, deadline, env, bytes.NewReader(input), &c.log.Stdout)
}
