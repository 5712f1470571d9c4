package testenv

import (
	"runtime/debug"
	"sync"
	"testing"
)

// Group runs goroutines for a test. A panic in one fails that test and no other, and the test does not end before
// they have. One that would run for ever must stop when the test's context ends.
type Group struct {
	t       testing.TB
	running sync.WaitGroup
}

// NewGroup returns an empty group. Make it after the servers that its goroutines use, so that they end first.
func NewGroup(t testing.TB) *Group {
	g := &Group{t: t}
	t.Cleanup(g.Wait)
	return g
}

// Go starts a goroutine.
func (g *Group) Go(run func()) {
	g.running.Go(func() {
		defer func() {
			if failure := recover(); failure != nil {
				g.t.Errorf("%v\n%s", failure, debug.Stack())
			}
		}()
		run()
	})
}

// Wait returns once every goroutine has.
func (g *Group) Wait() { g.running.Wait() }
