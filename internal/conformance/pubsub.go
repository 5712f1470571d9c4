package conformance

import (
	"context"
	"fmt"
	"net/url"
	"strings"
	"testing"
	"time"

	"github.com/kilnhost/kiln/primitives"
	"github.com/kilnhost/kiln/primitives/fault"
	"github.com/kilnhost/kiln/primitives/pubsub"
	"github.com/kilnhost/kiln/primitives/wire"
)

// listening returns once the second host hears the first, which PostgreSQL's LISTEN does a moment
// after a backend opens. No resync follows after that.
func (t *trial) listening() {
	probe := must(t.on(1).PubSub().Subscribe(t.ctx, pubsub.SubscribeRequest{Topics: []string{"probe"}}))
	defer probe.Close()
	for heard := false; !heard; {
		t.publish(0, "probe", "")
		brief, cancel := context.WithTimeout(t.ctx, 5*moment.Std())
		for brief.Err() == nil && !heard {
			message, _ := probe.Next(brief)
			heard = message.Kind == pubsub.KindMessage
		}
		cancel()
	}
}

// subscribe listens on the second host, and checks that each topic begins with a resync.
func (t *trial) subscribe(topics ...string) *pubsub.Subscription {
	t.listening()
	subscription := must(t.on(1).PubSub().Subscribe(t.ctx, pubsub.SubscribeRequest{Topics: topics}))
	t.Cleanup(subscription.Close)
	for _, topic := range topics {
		equal(t, "the first event", must(subscription.Next(t.ctx)), pubsub.Message{Kind: pubsub.KindResync, Topic: topic})
	}
	return subscription
}

func (t *trial) publish(host int, topic, payload string) {
	check(t.on(host).PubSub().Publish(t.ctx, pubsub.PublishRequest{Topic: topic, Payload: []byte(payload)}))
}

func (t *trial) hears(subscription *pubsub.Subscription, topic, payload string) {
	t.Helper()
	equal(t, "the next message", must(subscription.Next(t.ctx)), pubsub.Message{Kind: pubsub.KindMessage, Topic: topic, Payload: wire.Bytes(payload)})
}

// PubSub checks the promises of package pubsub.
func PubSub(t *testing.T, store Store) {
	store.run(t, map[string]func(*trial){
		"every subscriber hears each message once, and a publisher's in order": func(t *trial) {
			first, second := t.subscribe("a"), t.subscribe("a")
			for host := range 2 {
				payloads := []string{"same", "same", "", "\x00\xff\r\n", "end"}
				for _, payload := range payloads {
					t.publish(host, "a", payload)
				}
				for _, payload := range payloads {
					t.hears(first, "a", payload)
					t.hears(second, "a", payload)
				}
			}
		},
		"nothing is replayed, and nothing crosses tenants": func(t *trial) {
			witness := t.subscribe("a")
			t.publish(0, "a", "early")
			t.hears(witness, "a", "early")
			late := t.subscribe("a")
			check(t.stranger().PubSub().Publish(t.ctx, pubsub.PublishRequest{Topic: "a", Payload: []byte("foreign")}))
			t.publish(0, "a", "mine")
			t.hears(late, "a", "mine")
		},
		"long topics with one prefix stay apart, at the largest sizes": func(t *trial) {
			t.tenant += strings.Repeat("x", 63-len(t.tenant))
			prefix, payload := strings.Repeat("t", pubsub.MaxTopicBytes-1), strings.Repeat("\xff", 5<<10)
			one, two := t.subscribe(prefix+"1"), t.subscribe(prefix+"2")
			t.publish(0, prefix+"1", payload)
			t.publish(0, prefix+"2", "two")
			t.hears(one, prefix+"1", payload)
			t.hears(two, prefix+"2", "two")
		},
		"topics mean only themselves": func(t *trial) {
			names := awkwardNames()[:pubsub.MaxTopics]
			subscription := t.subscribe(names...)
			for _, name := range names {
				t.publish(0, name, name)
				t.hears(subscription, name, name)
			}
		},
		"an invalidation is versioned, and no payload passes for one": func(t *trial) {
			subscription := t.subscribe("a")
			check(t.on(0).PubSub().Invalidate(t.ctx, pubsub.InvalidateRequest{Topic: "a", Tags: []string{"t"}, Keys: []string{"k", "l"}, Revision: "7"}))
			equal(t, "the event", must(subscription.Next(t.ctx)), pubsub.Message{Kind: pubsub.KindInvalidation, Topic: "a",
				Invalidation: &pubsub.Invalidation{Version: 1, Tags: []string{"t"}, Keys: []string{"k", "l"}, Revision: "7"}})
			t.publish(0, "a", `i{"version":1,"tags":["t"]}`)
			t.hears(subscription, "a", `i{"version":1,"tags":["t"]}`)
			check(t.hosts[0].Store().Broadcast(t.ctx, "topic "+t.tenant+" a", `i{"version":2}`))
			equal(t, "a newer version", must(subscription.Next(t.ctx)).Kind, pubsub.KindResync)
		},
		"a slow subscriber loses messages, is told so, and blocks nobody": func(t *trial) {
			t.alone(primitives.Limits{PubSub: pubsub.Limits{Backlog: 3}})
			slow, quick := t.subscribe("a"), t.subscribe("a")
			for i := range 6 {
				t.publish(0, "a", fmt.Sprint(i))
				t.hears(quick, "a", fmt.Sprint(i))
			}
			equal(t, "after the overflow", must(slow.Next(t.ctx)).Kind, pubsub.KindResync)
			t.hears(slow, "a", "4")
			t.hears(slow, "a", "5")
		},
		"subscribers are bounded, and closing makes room": func(t *trial) {
			t.alone(primitives.Limits{PubSub: pubsub.Limits{Subscribers: 1}})
			request := pubsub.SubscribeRequest{Topics: []string{"a"}}
			first := must(t.on(0).PubSub().Subscribe(t.ctx, request))
			t.refused(failure(t.on(0).PubSub().Subscribe(t.ctx, request)), fault.Throttled, "limit")
			must(t.stranger().PubSub().Subscribe(t.ctx, request))
			first.Close()
			first.Close()
			t.refused(failure(first.Next(t.ctx)), fault.Unavailable, "closed")
			last := must(t.on(0).PubSub().Subscribe(t.ctx, request))
			check(t.hosts[0].Close())
			t.refused(failure(last.Next(t.ctx)), fault.Unavailable, "closed")
			t.refused(t.on(0).PubSub().Publish(t.ctx, pubsub.PublishRequest{Topic: "a"}), fault.Unavailable, "")
		},
		"a signed URL works on any host, until it expires": func(t *trial) {
			t.refused(failure(t.on(0).PubSub().Presign(t.ctx, pubsub.PresignRequest{Topics: []string{"a"}})), fault.NotConfigured, "PublicURL")
			t.hosts = t.store.open(t.T, primitives.Config{PublicURL: "http://127.0.0.1"})
			t.listening()
			token := func(ttl wire.Duration) string {
				return must(url.Parse(must(t.on(0).PubSub().Presign(t.ctx, pubsub.PresignRequest{Topics: []string{"a"}, TTL: ttl})).URL)).Query().Get("token")
			}
			service := t.hosts[1].Services().PubSub
			subscription, _, err := must(service.ReadPass(token(hour))).Redeem(t.ctx)
			check(err)
			must(subscription.Next(t.ctx))
			t.publish(0, "a", "hello")
			t.hears(subscription, "a", "hello")
			_, err = service.ReadPass("x" + token(hour))
			t.refused(err, fault.Denied, "signature")
			brief := token(moment)
			t.outlast(2 * moment)
			_, err = service.ReadPass(brief)
			t.refused(err, fault.Denied, "expired")
		},
		"bad input names the field and the bound": func(t *trial) {
			topics, long := t.on(0).PubSub(), strings.Repeat("x", 5<<10)
			t.refused(topics.Publish(t.ctx, pubsub.PublishRequest{}), fault.Invalid, "topic is empty")
			t.refused(topics.Publish(t.ctx, pubsub.PublishRequest{Topic: "a\x00"}), fault.Invalid, "NUL")
			t.refused(topics.Publish(t.ctx, pubsub.PublishRequest{Topic: long[:257]}), fault.Limit, "topic is 257 bytes; the limit is 256")
			t.refused(topics.Publish(t.ctx, pubsub.PublishRequest{Topic: "a", Payload: []byte(long + "x")}), fault.Limit, "payload is 5121 bytes; the limit is 5120")
			t.refused(topics.Invalidate(t.ctx, pubsub.InvalidateRequest{Topic: "a"}), fault.Invalid, "a tag or a key")
			t.refused(topics.Invalidate(t.ctx, pubsub.InvalidateRequest{Topic: "a", Keys: []string{long}}), fault.Limit, "5120")
			t.refused(failure(topics.Subscribe(t.ctx, pubsub.SubscribeRequest{})), fault.Invalid, "topics is empty")
			t.refused(failure(topics.Subscribe(t.ctx, pubsub.SubscribeRequest{Topics: awkwardNames()})), fault.Limit, "16")
			t.refused(failure(topics.Presign(t.ctx, pubsub.PresignRequest{Topics: []string{"a"}, TTL: wire.Duration(169 * time.Hour)})), fault.Limit, "ttl")
		},
	})
}
