package main

import (
	"context"
	"time"

	"github.com/spf13/cobra"

	"github.com/kilnhost/kiln/client"
	"github.com/kilnhost/kiln/primitives/ratelimit"
	"github.com/kilnhost/kiln/primitives/wire"
)

func (c *cli) ratelimitCommands() []*cobra.Command {
	return []*cobra.Command{noun("ratelimit", "Spend and inspect rate limits",
		c.ratelimitVerb("check", "Consume a whole cost; exit with 1 if it is denied", client.RateLimit.Check),
		c.ratelimitVerb("take", "Consume as much of a cost as there is; exit with 1 if that is nothing", client.RateLimit.Take),
		c.ratelimitVerb("peek", "Read a budget without consuming; exit with 1 if a check would be denied", client.RateLimit.Peek),
		c.ratelimitVerb("refund", "Give back a cost that was not used", client.RateLimit.Refund),
		c.verb("reset POLICY [SUBJECT]", "Fill a budget", func(in *invocation) error {
			return in.confirm(in.tenant.RateLimit().Reset(in.ctx, ratelimit.ResetRequest{Policy: in.args[0], Subject: in.arg(1)}), "The budget is full.")
		}),
	)}
}

func (c *cli) ratelimitVerb(name, short string, decide func(client.RateLimit, context.Context, ratelimit.Request) (ratelimit.Decision, error)) *cobra.Command {
	request := ratelimit.Request{Policy: ratelimit.Policy{Period: wire.Duration(time.Second)}}
	cmd := c.verb(name+" POLICY [SUBJECT]", short, func(in *invocation) error {
		request.Policy.Name, request.Subject = in.args[0], in.arg(1)
		d, err := decide(in.tenant.RateLimit(), in.ctx, request)
		switch {
		case err != nil:
			return err
		case !d.Allowed:
			return in.fail(d, "denied: %d of %d remain; try again in %s", d.Remaining, d.Limit, d.RetryAfter.Std().Round(time.Millisecond))
		case d.Degraded:
			return in.say(d, "Allowed, because the store did not answer.")
		}
		return in.say(d, "Consumed %d; %d of %d remain.", d.Granted, d.Remaining, d.Limit)
	})
	flags := cmd.Flags()
	flags.Int64Var(&request.Policy.Limit, "limit", 0, "how much a subject may spend in each period")
	durationFlag(cmd, &request.Policy.Period, "period", "the period")
	flags.Int64Var(&request.Policy.Burst, "burst", 0, "how much a token bucket holds (default the limit)")
	flags.StringVar((*string)(&request.Policy.Algorithm), "algorithm", string(ratelimit.TokenBucket), "token-bucket or sliding-window")
	flags.Int64Var(&request.Cost, "cost", 1, "the cost")
	flags.BoolVar(&request.FailOpen, "fail-open", false, "allow if the store does not answer")
	_ = cmd.MarkFlagRequired("limit") // The flag exists.
	return cmd
}
