//go:build linux

package chaos

import (
	"fmt"
	"slices"
	"strings"
	"testing"
)

// The promises that a history can break.
const (
	lost       = "lost"
	invented   = "invented"
	repeated   = "repeated"
	stale      = "stale settlement"
	disordered = "out of order"
	unclean    = "unclean start"
	unexpected = "unexpected error"
)

// inOrder are the lanes whose messages share partitions, and are each sent after the one before was answered.
var inOrder = []string{"commit", "kafka", "outbox"}

// follows has the lanes whose messages the handler of another sends, in its commit.
var follows = map[string]string{"child": "atomic", "echo": "atomic"}

type name struct{ tenant, lane, id string }

// story is what happened to one message.
type story struct {
	name
	key                string
	accepted, possible bool
	// job is how the store has it, and lastLease the latest attempt that an outside consumer was given.
	job       *event
	lastLease int
	acks      []int
	results   []event
	marks     []int
}

type checker struct {
	stories map[name]*story
	// order has the stories as they began.
	order      []*story
	violations map[string][]string
}

// check returns the violations in a history, by promise.
func check(events []event) map[string][]string {
	c := &checker{stories: map[name]*story{}, violations: map[string][]string{}}
	for i := range events {
		c.follow(&events[i])
	}
	for _, s := range c.order {
		c.checkOnce(s)
		c.checkSettlement(s)
	}
	c.checkOrder()
	c.checkBlobs(events)
	return c.violations
}

func (c *checker) report(promise string, about name, format string, args ...any) {
	c.violations[promise] = append(c.violations[promise], fmt.Sprintf("%s/%s/%s ", about.tenant, about.lane, about.id)+fmt.Sprintf(format, args...))
}

func (c *checker) story(n name) *story {
	if c.stories[n] == nil {
		c.stories[n] = &story{name: n}
		c.order = append(c.order, c.stories[n])
	}
	return c.stories[n]
}

func (c *checker) follow(e *event) {
	if e.What == struck || e.What == read {
		return
	}
	s := c.story(name{e.Tenant, e.Lane, e.ID})
	switch e.What {
	case accepted, uncertain, broke:
		s.key, s.possible, s.accepted = e.Key, true, s.accepted || e.What == accepted
		if e.What == broke {
			c.report(unexpected, s.name, "%s", e.Note)
		}
	case leased:
		s.lastLease = max(s.lastLease, e.N)
	case acked:
		s.acks = append(s.acks, e.N)
	case stored:
		s.job = e
	case answered:
		s.results = append(s.results, *e)
	case marked:
		s.marks = append(s.marks, e.N)
		for lane, leader := range follows {
			if leader == s.lane {
				follower := c.story(name{s.tenant, lane, s.id})
				follower.accepted, follower.possible = true, true
			}
		}
	}
}

// checkOnce holds a message to one outcome if it was accepted, none if it was refused, and either otherwise.
func (c *checker) checkOnce(s *story) {
	outcomes := len(s.marks)
	switch s.lane {
	case "blob":
		return
	case "plain", "outside", "deploy":
		if s.job != nil {
			outcomes = 1
		}
	}
	switch {
	case s.job != nil && s.job.Note != "succeeded":
		c.report(lost, s.name, "is %s", s.job.Note)
	case outcomes > 0 && !s.possible:
		c.report(invented, s.name, "was never sent, or was refused")
	case outcomes > 1:
		c.report(repeated, s.name, "took effect %d times", outcomes)
	case outcomes == 0 && (s.accepted || s.job != nil):
		c.report(lost, s.name, "was accepted, and took no effect")
	}
}

// checkSettlement wants the settlement that counts to be that of the job's last attempt.
func (c *checker) checkSettlement(s *story) {
	for _, attempt := range s.acks {
		if attempt < s.lastLease || s.job != nil && attempt != s.job.N {
			c.report(stale, s.name, "was acknowledged by attempt %d, and leased to attempt %d", attempt, s.lastLease)
		}
	}
	for _, result := range s.results {
		if result.N != s.job.N {
			c.report(stale, s.name, "has the result of attempt %d, and had %d", result.N, s.job.N)
		}
		if result.Note != "0" {
			c.report(unclean, s.name, "saw what %s earlier calls left", result.Note)
		}
	}
}

// checkOrder wants each key's places to be 1, 2, 3…, as they are if atomic calls are serializable, and in a
// partition to follow the order of sending.
func (c *checker) checkOrder() {
	places, last := map[name][]int{}, map[name]int{}
	for _, s := range c.order {
		key := name{s.tenant, s.lane, s.key}
		if s.key == "" || len(s.marks) == 0 {
			continue
		}
		if places[key] = append(places[key], s.marks...); s.accepted && slices.Contains(inOrder, s.lane) {
			if s.marks[0] < last[key] {
				c.report(disordered, s.name, "was handled as number %d of its key, and sent after number %d", s.marks[0], last[key])
			}
			last[key] = s.marks[0]
		}
	}
	for key, all := range places {
		slices.Sort(all)
		for i, place := range all {
			if place != i+1 {
				c.report(disordered, key, "has place %d where %d belongs", place, i+1)
				break
			}
		}
	}
}

// checkBlobs wants a read to give the last accepted write, or one that was never answered, and whole. A key has one
// writer, who also reads it.
func (c *checker) checkBlobs(events []event) {
	last := map[name]string{}
	for _, e := range events {
		key, write := name{e.Tenant, e.Lane, e.Key}, c.stories[name{e.Tenant, e.Lane, e.ID}]
		switch {
		case e.Lane == "blob" && e.What == accepted:
			last[key] = e.ID
		case e.What != read:
		case e.Note != "" || e.ID != "" && (write == nil || !write.possible):
			c.report(invented, key, "gave write %q %s", e.ID, e.Note)
		case e.ID != last[key] && (write == nil || write.accepted):
			c.report(lost, key, "gave write %q after write %q", e.ID, last[key])
		}
	}
}

func TestTheCheckerKnowsEachViolation(t *testing.T) {
	// An event is written as "what lane id n note".
	for history, want := range map[string]string{
		"accepted plain a; stored plain a 2 succeeded; answered plain a 2 0; uncertain plain b; refused http c": "",
		"uncertain atomic a; marked atomic a 1; marked child a; marked echo a; uncertain blob b; read blob b":   "",

		"accepted plain a":                                                       lost,
		"accepted plain a; stored plain a 1 dead":                                lost,
		"uncertain atomic a; stored atomic a 1 succeeded":                        lost,
		"accepted atomic a; marked atomic a 1; marked child a":                   lost,
		"accepted blob a; accepted blob b; read blob a":                          lost,
		"refused http a; marked http a 1":                                        invented,
		"marked child a":                                                         invented,
		"refused blob a; read blob a":                                            invented,
		"accepted blob a; read blob a 0 torn":                                    invented,
		"accepted tick a; marked tick a 1; marked tick a 2":                      repeated,
		"accepted plain a; stored plain a 2 succeeded; answered plain a 1 0":     stale,
		"leased outside a 1; leased outside a 2; acked outside a 1":              stale,
		"accepted plain a; stored plain a 1 succeeded; answered plain a 1 7":     unclean,
		"accepted kafka a; accepted kafka b; marked kafka a 2; marked kafka b 1": disordered,
		"accepted http a; accepted http b; marked http a 1; marked http b 1":     disordered,
		"broke plain a": unexpected,
	} {
		var events []event
		for line := range strings.SplitSeq(history, ";") {
			e := event{Key: "k"}
			_, _ = fmt.Sscan(line, &e.What, &e.Lane, &e.ID, &e.N, &e.Note)
			events = append(events, e)
		}
		if got := check(events); want == "" && len(got) > 0 || want != "" && (len(got) != 1 || got[want] == nil) {
			t.Errorf("%s: got %v, want %q", history, got, want)
		}
	}
}
