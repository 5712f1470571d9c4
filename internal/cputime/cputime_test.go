package cputime

import (
	"testing"
	"time"
)

func TestTimeInWhichTheGoroutineDoesNotRunIsNotCounted(t *testing.T) {
	const computed, slept = 20 * time.Millisecond, 500 * time.Millisecond
	watch := Start()
	time.Sleep(slept)
	for watch.Elapsed() < computed {
		continue
	}
	if got := watch.Stop(); got < computed || got >= slept {
		t.Errorf("got %s", got)
	}
}
