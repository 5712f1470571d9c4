package worker

import (
	"context"
	"fmt"
	"time"

	"github.com/kilnhost/kiln/host/internal/worker/dispatch"
)

const (
	// progressInterval is how often the worker checks that it finishes jobs.
	progressInterval = time.Second
	// stallPatience is how long a host may have work and finish none before its log says so.
	stallPatience = 30 * time.Second
)

// Stall describes a host that has jobs to do and finishes none. Jobs that run for long are none by themselves.
type Stall struct {
	// Length is how long that has been so. It is zero on a host that is idle or finishes jobs.
	Length time.Duration
	// Detail says what waits, and what last stood in the way.
	Detail string
}

// progress tells a host that works from one that is stuck.
type progress struct {
	// finished counts the jobs whose outcome was stored since the last check.
	finished int
	// obstacle is the latest reason why a job of obstructed could not be claimed, started or settled.
	obstacle   error
	obstructed string

	// stalledSince is the first of the checks in a row that found work and no job finished.
	stalledSince time.Time
	stall        Stall
}

func (t *tenantWork) noteObstacle(err error) {
	t.w.progress.obstacle, t.w.progress.obstructed = err, t.name
}

// check updates the stall.
func (p *progress) check(now time.Time, backlog func() dispatch.Backlog) {
	var waiting dispatch.Backlog
	if p.finished == 0 {
		waiting = backlog()
	}
	if waiting.Queues+waiting.Unstarted+waiting.Unsettled == 0 {
		*p = progress{}
		return
	}
	if p.stalledSince.IsZero() {
		p.stalledSince = now
	}
	detail := fmt.Sprintf("%d queues have work, %d jobs wait to start, %d run, and %d wait to be settled",
		waiting.Queues, waiting.Unstarted, waiting.Running, waiting.Unsettled)
	if p.obstacle != nil {
		detail += fmt.Sprintf("; the last obstacle was for tenant %q: %v", p.obstructed, p.obstacle)
	}
	p.stall = Stall{Length: now.Sub(p.stalledSince), Detail: detail}
}

// Stall returns how things stood within the last second.
func (w *Worker) Stall() Stall {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.progress.stall
}

// watchProgress logs once when a stall has lasted, and once when it is over.
func (w *Worker) watchProgress(ctx context.Context) {
	ticker := time.NewTicker(progressInterval)
	defer ticker.Stop()
	logged := false
	for {
		select {
		case <-ticker.C:
		case <-ctx.Done():
			return
		}
		w.mu.Lock()
		w.progress.check(time.Now(), w.dispatcher.Backlog)
		stall := w.progress.stall
		w.mu.Unlock()
		stalled := stall.Length >= stallPatience
		switch {
		case stalled && !logged:
			w.Logger.Warn("this host has jobs to do and finishes none", "for", stall.Length.Round(time.Second), "detail", stall.Detail)
		case logged && !stalled:
			w.Logger.Info("this host's jobs are no longer stalled")
		}
		logged = stalled
	}
}
