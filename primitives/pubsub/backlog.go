package pubsub

import (
	"cmp"
	"slices"
)

// What waits for subscribers is bounded in bytes, for each tenant and for the host.
const (
	tenantBacklogBytes, hostBacklogBytes = 32 << 20, 128 << 20
	// messageOverhead is charged once for a message, and placeOverhead for each backlog that it waits in.
	messageOverhead, placeOverhead = 64, 16
)

// backlogs holds the messages that subscribers have yet to take. When it is full it drops whole backlogs,
// so that nothing older than a gap follows the resync that tells of it. It is not safe for concurrent use.
type backlogs struct {
	// length bounds the messages of one backlog.
	length                 int
	tenantBytes, hostBytes int

	bytes int
	// tenants has those that have messages waiting.
	tenants map[string]*holding
}

// holding is what one tenant has waiting.
type holding struct {
	bytes int
	// backlogs has those that are not empty.
	backlogs map[*backlog]bool
}

// backlog is what waits for one subscriber: first the resyncs, then the messages.
type backlog struct {
	tenant   string
	topics   []string
	resyncs  []string
	messages []*heard
	// bytes is what the messages would be charged if no other backlog shared them.
	bytes int
}

// heard is a signal that waits. Subscribers share it, and it is charged for as long as any has it.
type heard struct {
	topic, signal string
	holders       int
}

func (h *heard) size() int { return messageOverhead + len(h.signal) }

func newBacklog(tenant string, topics []string) *backlog {
	return &backlog{tenant: tenant, topics: topics, resyncs: topics}
}

// add appends a message to a backlog. Call shed once all of its subscribers have it.
func (all *backlogs) add(b *backlog, message *heard) {
	if len(b.resyncs)+len(b.messages) >= all.length+len(b.topics) {
		all.drop(b)
	}
	held := all.tenants[b.tenant]
	if held == nil {
		held = &holding{backlogs: map[*backlog]bool{}}
		all.tenants[b.tenant] = held
	}
	if len(b.messages) == 0 {
		held.backlogs[b] = true
	}
	charge := placeOverhead
	if message.holders == 0 {
		charge += message.size()
	}
	message.holders++
	b.messages = append(b.messages, message)
	b.bytes += placeOverhead + message.size()
	held.bytes += charge
	all.bytes += charge
}

// take removes the first thing in a backlog. A resync has the empty signal.
func (all *backlogs) take(b *backlog) (topic, signal string, ok bool) {
	switch {
	case len(b.resyncs) > 0:
		topic, b.resyncs = b.resyncs[0], b.resyncs[1:]
		return topic, "", true
	case len(b.messages) > 0:
		message := all.pop(b)
		return message.topic, message.signal, true
	}
	return "", "", false
}

func (all *backlogs) pop(b *backlog) *heard {
	message, held := b.messages[0], all.tenants[b.tenant]
	b.messages[0] = nil
	b.messages = b.messages[1:]
	message.holders--
	refund := placeOverhead
	if message.holders == 0 {
		refund += message.size()
	}
	b.bytes -= placeOverhead + message.size()
	held.bytes -= refund
	all.bytes -= refund
	if len(b.messages) == 0 {
		b.messages = nil
		delete(held.backlogs, b)
	}
	if len(held.backlogs) == 0 {
		delete(all.tenants, b.tenant)
	}
	return message
}

// drop replaces a backlog with a resync for each of its topics.
func (all *backlogs) drop(b *backlog) {
	for len(b.messages) > 0 {
		all.pop(b)
	}
	b.resyncs = b.topics
}

// shed restores the bounds after a tenant has gained a message. Past the host's, the tenants that hold most
// pay. It goes a quarter below a bound, so that its sorting is seldom needed.
func (all *backlogs) shed(tenant string) {
	if held := all.tenants[tenant]; held != nil && held.bytes > all.tenantBytes {
		all.shrink(held, all.tenantBytes/4*3)
	}
	if all.bytes <= all.hostBytes {
		return
	}
	var largest []*holding
	for _, held := range all.tenants {
		largest = append(largest, held)
	}
	slices.SortFunc(largest, func(a, b *holding) int { return cmp.Compare(b.bytes, a.bytes) })
	target := all.hostBytes / 4 * 3
	fairShare := target / len(largest)
	for _, held := range largest {
		if excess := all.bytes - target; excess > 0 {
			all.shrink(held, max(held.bytes-excess, fairShare))
		}
	}
}

// shrink drops a tenant's backlogs, the largest first, until it holds no more than so many bytes.
func (all *backlogs) shrink(held *holding, bytes int) {
	var largest []*backlog
	for b := range held.backlogs {
		largest = append(largest, b)
	}
	slices.SortFunc(largest, func(a, b *backlog) int { return cmp.Compare(b.bytes, a.bytes) })
	for _, b := range largest {
		if held.bytes <= bytes {
			return
		}
		all.drop(b)
	}
}
