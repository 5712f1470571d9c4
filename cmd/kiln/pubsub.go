package main

import (
	"errors"
	"fmt"
	"os"
	"time"

	"github.com/spf13/cobra"

	"github.com/kilnhost/kiln/primitives/fault"
	"github.com/kilnhost/kiln/primitives/pubsub"
)

func (c *cli) pubsubCommands() []*cobra.Command {
	return []*cobra.Command{noun("pubsub", "Publish messages and listen for them",
		c.pubsubPublish(), c.pubsubInvalidate(), c.pubsubSubscribe(), c.pubsubPresign())}
}

func (c *cli) pubsubPublish() *cobra.Command {
	var file string
	cmd := c.verb("publish TOPIC [PAYLOAD]", "Send a message to whoever listens now", func(in *invocation) error {
		payload, err := in.value(1, file)
		if err != nil {
			return err
		}
		return in.confirm(in.tenant.PubSub().Publish(in.ctx, pubsub.PublishRequest{Topic: in.args[0], Payload: payload}), "Published.")
	})
	fileFlag(cmd, &file, "PAYLOAD")
	return cmd
}

func (c *cli) pubsubInvalidate() *cobra.Command {
	var request pubsub.InvalidateRequest
	cmd := c.verb("invalidate TOPIC", "Announce that tags or keys have changed", func(in *invocation) error {
		request.Topic = in.args[0]
		return in.confirm(in.tenant.PubSub().Invalidate(in.ctx, request), "Published.")
	})
	cmd.Flags().StringArrayVar(&request.Tags, "tag", nil, "a tag that has changed; may be repeated")
	cmd.Flags().StringArrayVar(&request.Keys, "key", nil, "a key that has changed; may be repeated")
	cmd.Flags().StringVar(&request.Revision, "revision", "", "the application's own revision")
	return cmd
}

func (c *cli) pubsubSubscribe() *cobra.Command {
	var count int
	cmd := c.verb("subscribe TOPIC...", "Print messages as they come, and reconnect if the host goes away", func(in *invocation) error {
		for received, connected := 0, false; in.ctx.Err() == nil; {
			for message, err := range in.tenant.PubSub().Subscribe(in.ctx, pubsub.SubscribeRequest{Topics: in.args}) {
				if err != nil {
					if in.ctx.Err() == nil && (!connected || !errors.Is(err, fault.Unavailable)) {
						return err
					}
					break
				}
				if connected = true; message.Kind != pubsub.KindResync {
					received++
				}
				if err := in.printMessage(message); err != nil || (count > 0 && received == count) {
					return err
				}
			}
			select {
			case <-time.After(time.Second):
			case <-in.ctx.Done():
			}
		}
		return nil
	})
	cmd.Flags().IntVar(&count, "count", 0, "stop after this many messages")
	return cmd
}

func (in *invocation) printMessage(m pubsub.Message) error {
	switch event := m.Invalidation; {
	case m.Kind == pubsub.KindResync && !in.json:
		_, err := fmt.Fprintf(os.Stderr, "Listening to %s from here on.\n", cell(m.Topic))
		return err
	case event != nil:
		return in.say(m, "%s\tinvalidation tags=%q keys=%q revision=%q", cell(m.Topic), event.Tags, event.Keys, event.Revision)
	}
	return in.say(m, "%s\t%s", cell(m.Topic), cell(string(m.Payload)))
}

func (c *cli) pubsubPresign() *cobra.Command {
	var request pubsub.PresignRequest
	cmd := c.verb("presign TOPIC...", "Print a URL at which a browser can subscribe", func(in *invocation) error {
		request.Topics = in.args
		signed, err := in.tenant.PubSub().Presign(in.ctx, request)
		if err != nil {
			return err
		}
		return in.say(signed, "%s", signed.URL)
	})
	lifetimeFlag(cmd, &request.TTL, "ttl", "how long the URL works (default 1h)")
	cmd.Flags().StringVar(&request.Session, "session", "", "the `secret` of a session, with which the URL ends")
	return cmd
}
