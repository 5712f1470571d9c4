package pubsub

import (
	"fmt"
	"strings"
	"testing"
)

func newBacklogs() *backlogs {
	return &backlogs{length: 1000, tenantBytes: 100 << 10, hostBytes: 200 << 10, tenants: map[string]*holding{}}
}

// send gives a message of a kilobyte to backlogs of one tenant, and checks the bounds.
func send(t *testing.T, all *backlogs, to ...*backlog) {
	t.Helper()
	message := &heard{topic: "t", signal: strings.Repeat("x", 1<<10)}
	for _, b := range to {
		all.add(b, message)
	}
	all.shed(to[0].tenant)
	if held := all.tenants[to[0].tenant]; all.bytes > all.hostBytes || held != nil && held.bytes > all.tenantBytes {
		t.Fatalf("the host holds %d bytes, and the tenant %+v", all.bytes, held)
	}
}

// subscribed returns a backlog whose first resync has been taken.
func subscribed(all *backlogs, tenant string) *backlog {
	b := newBacklog(tenant, []string{"t"})
	all.take(b)
	return b
}

func TestTheSlowestSubscribersPayForAFullBuffer(t *testing.T) {
	all := newBacklogs()
	sibling, stranger := subscribed(all, "slow0"), subscribed(all, "quiet")
	send(t, all, sibling)
	send(t, all, stranger)
	var slow []*backlog
	for i := range 8 {
		slow = append(slow, subscribed(all, fmt.Sprint("slow", i)))
		for range 150 {
			send(t, all, slow[i])
		}
	}
	for _, b := range []*backlog{sibling, stranger} {
		if _, signal, _ := all.take(b); signal == "" {
			t.Errorf("a subscriber of %s that was one message behind lost it", b.tenant)
		}
	}
	for _, b := range slow {
		if _, signal, ok := all.take(b); !ok || signal != "" {
			t.Errorf("%s was not told to resync", b.tenant)
		}
		all.drop(b)
	}
	if all.bytes != 0 || len(all.tenants) != 0 {
		t.Errorf("%d bytes of %d tenants are left", all.bytes, len(all.tenants))
	}
}

func TestAMessageIsChargedOnceHoweverManyWaitForIt(t *testing.T) {
	all := newBacklogs()
	var crowd []*backlog
	for range 1000 {
		crowd = append(crowd, subscribed(all, "a"))
	}
	for range 3 {
		send(t, all, crowd...)
	}
	for _, b := range crowd {
		if len(b.messages) != 3 {
			t.Fatalf("a subscriber has %d messages", len(b.messages))
		}
	}
}
