//go:build linux

package chaos

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"strconv"
	"strings"
	"sync"
	"time"

	. "github.com/kilnhost/kiln/internal/hosttest"
	"github.com/kilnhost/kiln/plugins"
	"github.com/kilnhost/kiln/primitives/blob"
	"github.com/kilnhost/kiln/primitives/fault"
	"github.com/kilnhost/kiln/primitives/queue"
	"github.com/kilnhost/kiln/primitives/stream"
	"github.com/kilnhost/kiln/primitives/wire"
)

// patience is how long a sender waits for an answer. It is short, so that some give up on a frozen host, which acts later.
const patience = lease + lease/2

// message is as the guest has it.
type message struct {
	ID, Key    string
	Work, Keep time.Duration
	RollBack   bool
}

func (m message) bytes() []byte { return Must(json.Marshal(m)) }

// sender sends one lane's messages, one request at a time.
type sender struct {
	*tenant
	lane string
	// running ends when no new messages are wanted.
	running context.Context
	random  *rand.Rand
	sent    int
}

// lanes says how often each sender takes a step.
var lanes = []struct {
	name  string
	every time.Duration
	step  func(*sender)
}{
	{"plain", 250 * time.Millisecond, func(s *sender) { s.enqueue(s.next(*batch, 0)) }},
	{"atomic", 500 * time.Millisecond, func(s *sender) { s.enqueue(s.next(10, 30)) }},
	{"outside", 500 * time.Millisecond, (*sender).leaseTwice},
	{"commit", 400 * time.Millisecond, (*sender).append},
	{"ack", 400 * time.Millisecond, (*sender).append},
	{"kafka", 400 * time.Millisecond, (*sender).append},
	{"valkey", 400 * time.Millisecond, (*sender).append},
	{"http", 200 * time.Millisecond, (*sender).post},
	{"outbox", 200 * time.Millisecond, (*sender).post},
	{"blob", 500 * time.Millisecond, (*sender).putAndGet},
	{"deploy", 10 * time.Second, (*sender).deploy},
}

// load sends on every lane until running ends. Each sender takes one step at least.
func (t *tenant) load(running context.Context, seed uint64) {
	var senders sync.WaitGroup
	for i, lane := range lanes {
		senders.Go(func() {
			s := &sender{tenant: t, lane: lane.name, running: running, random: rand.New(rand.NewPCG(seed, uint64(i)))}
			ticks := time.NewTicker(lane.every)
			defer ticks.Stop()
			for lane.step(s); ; lane.step(s) {
				select {
				case <-ticks.C:
				case <-running.Done():
					return
				}
			}
		})
	}
	senders.Wait()
}

// next makes messages, over so many keys. A few take long enough for a fault to find them running.
func (s *sender) next(count, keys int) []message {
	messages := make([]message, count)
	for i := range messages {
		s.sent++
		messages[i] = message{ID: fmt.Sprintf("%08d", s.sent), Keep: s.keep}
		if keys > 0 {
			messages[i].Key = strconv.Itoa(s.random.IntN(keys))
		}
		if s.random.IntN(max(count, 20)) == 0 {
			messages[i].Work = time.Duration(s.random.IntN(300)) * time.Millisecond
		}
	}
	return messages
}

// try makes one request, and records its answer for each message.
func (s *sender) try(messages []message, request func(context.Context) error) (ok bool) {
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	defer cancel()
	answer, note := verdict(request(ctx))
	for _, m := range messages {
		s.record(event{What: answer, Lane: s.lane, ID: m.ID, Key: m.Key, Note: note})
	}
	return answer == accepted
}

// insist tries until the messages are accepted or the load ends, and now and then once more.
func (s *sender) insist(messages []message, request func(context.Context) error) {
	for !s.try(messages, request) && s.running.Err() == nil {
		time.Sleep(100 * time.Millisecond)
	}
	if s.sent == len(messages) || s.random.IntN(10) == 0 {
		s.try(messages, request)
	}
}

// enqueue gives up on some batches at the first failure, so that a refusal is put to the test.
func (s *sender) enqueue(messages []message) {
	jobs := make([]queue.EnqueueRequest, len(messages))
	for i, m := range messages {
		if jobs[i] = (queue.EnqueueRequest{Queue: s.lane, ID: m.ID, Payload: m.bytes()}); s.lane == "plain" {
			jobs[i].Payload = []byte(m.Work.String())
		}
	}
	request := func(ctx context.Context) error {
		result, err := s.api().Queue().EnqueueMany(ctx, jobs)
		for _, item := range result.Results {
			if item.Error != nil {
				return fmt.Errorf("one job of a batch failed: %s", item.Error.Message)
			}
		}
		return err
	}
	if s.random.IntN(4) == 0 {
		s.try(messages, request)
	} else {
		s.insist(messages, request)
	}
}

// leaseTwice is an outside consumer that lets its leases run out, takes the jobs again, and acknowledges them
// with the old receipts first.
func (s *sender) leaseTwice() {
	const short = 50 * time.Millisecond
	s.enqueue(s.next(2, 0))
	old := s.takeOutside(short)
	time.Sleep(3 * short)
	s.ackOutside(append(old, s.takeOutside(lease)...))
}

func (t *tenant) takeOutside(length time.Duration) []queue.Job {
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	defer cancel()
	result, _ := t.api().Queue().Dequeue(ctx, queue.DequeueRequest{Queue: "outside", Max: 100, Lease: wire.Duration(length), Wait: wire.Duration(100 * time.Millisecond)})
	for _, job := range result.Jobs {
		t.record(event{What: leased, Lane: job.Queue, ID: job.ID, N: job.Attempt})
	}
	return result.Jobs
}

func (t *tenant) ackOutside(jobs []queue.Job) {
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	defer cancel()
	for _, job := range jobs {
		if t.api().Queue().Ack(ctx, queue.AckRequest{Receipt: job.Receipt}) == nil {
			t.record(event{What: acked, Lane: job.Queue, ID: job.ID, N: job.Attempt})
		}
	}
}

func (s *sender) append() {
	messages := s.next(8, 6)
	records := make([]stream.NewRecord, len(messages))
	for i, m := range messages {
		records[i] = stream.NewRecord{Key: []byte(m.Key), EventID: m.ID, Payload: m.bytes()}
	}
	s.insist(messages, func(ctx context.Context) error {
		_, err := s.api().Stream().Append(ctx, stream.AppendRequest{Stream: s.lane, Records: records})
		return err
	})
}

// post calls the guest, once: nothing would make a second try idempotent.
func (s *sender) post() {
	messages := s.next(1, 3)
	messages[0].RollBack = s.random.IntN(8) == 0
	s.try(messages, func(ctx context.Context) error {
		url := s.any().GatewayURL + "/" + s.name + "/guest/" + s.lane
		response, err := http.DefaultClient.Do(Must(http.NewRequestWithContext(ctx, http.MethodPost, url, bytes.NewReader(messages[0].bytes()))))
		if err != nil {
			return fault.New(fault.Uncertain, "%v", err)
		}
		defer response.Body.Close()
		body, _ := io.ReadAll(response.Body)
		switch status := response.StatusCode; {
		case status == http.StatusOK:
			return nil
		case status == http.StatusServiceUnavailable, status == http.StatusNotFound: // A host may not know the plugin yet.
			return fault.New(fault.Unavailable, "%s", body)
		case status == http.StatusBadGateway, response.Header.Get("Kiln-Error") == string(fault.Uncertain):
			return fault.New(fault.Uncertain, "%s", body)
		}
		return fmt.Errorf("%s: %s", response.Status, body)
	})
}

// blobOf returns a write's content, of up to 200 KiB.
func blobOf(id string) []byte {
	n, _ := strconv.Atoi(id)
	return bytes.Repeat([]byte(id+" "), 1+n*7919%23_000)
}

func (s *sender) putAndGet() {
	messages := s.next(1, 3)
	key := messages[0].Key
	s.try(messages, func(ctx context.Context) error {
		_, err := s.api().Blob().Put(ctx, blob.PutRequest{WriteRequest: blob.WriteRequest{Key: key}, Body: blobOf(messages[0].ID)})
		return err
	})
	_ = s.readBlob(strconv.Itoa(s.random.IntN(3))) // A read that fails says nothing.
}

func (t *tenant) readBlob(key string) error {
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	defer cancel()
	got, err := t.api().Blob().Get(ctx, blob.ReadRequest{Key: key})
	if err != nil {
		return err
	}
	e := event{What: read, Lane: "blob", Key: key}
	if e.ID, _, _ = strings.Cut(string(got.Body), " "); got.Found && !bytes.Equal(got.Body, blobOf(e.ID)) {
		e.Note = fmt.Sprintf("torn at %d bytes", len(got.Body))
	}
	t.record(e)
	return nil
}

// deploy tells its version by its timeout.
func (s *sender) deploy() {
	messages := s.next(1, 0)
	messages[0].ID = (time.Minute + time.Duration(s.sent)*time.Second).String()
	next := s.guest()
	next.Source = fmt.Appendf(next.Source, "[limits]\ntimeout = %q\n", messages[0].ID)
	s.try(messages, func(ctx context.Context) error {
		_, err := s.api().Deploy(ctx, next)
		if errors.Is(err, fault.Unavailable) { // The version may be stored, and not serve.
			return fault.New(fault.Uncertain, "%v", err)
		}
		return err
	})
}

func deployID(version plugins.Version) string { return version.Manifest.Limits.Timeout.Std().String() }
