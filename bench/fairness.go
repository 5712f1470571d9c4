package main

import (
	"errors"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/kilnhost/kiln/primitives/queue"
	"github.com/kilnhost/kiln/tenants"
)

func fairnessRows() []row {
	return []row{
		{name: "neighbour", work: "a quiet tenant beside one with 200,000 jobs queued and 100 calls spinning", gauge: neighbour},
		{name: "weights", work: "two saturating tenants with weights 1 and 3", gauge: weights},
		{name: "shared-rate", work: "30 s of overload on two hosts, with a limit of 200 requests a second", gauge: sharedRate},
	}
}

// latencies are in seconds.
type latencies struct{ http, start []float64 }

// sample adds so many requests and jobs of a quiet tenant, any failure of which fails the row.
func (l *latencies) sample(f *fixture, t tenant, url string, count int) error {
	var ids []string
	var sent []time.Time
	for range count {
		time.Sleep(5 * time.Millisecond)
		began := time.Now()
		if err := hello(f.ctx, url); err != nil {
			return err
		}
		l.http = append(l.http, time.Since(began).Seconds())
	}
	for range count {
		time.Sleep(15 * time.Millisecond)
		sent = append(sent, time.Now())
		job, err := t.Queue().Enqueue(f.ctx, queue.EnqueueRequest{Queue: "clock"})
		if ids = append(ids, job.ID); err != nil {
			return err
		}
	}
	for i, id := range ids {
		started, err := startOf(f, t, "clock", id)
		if err != nil {
			return err
		}
		l.start = append(l.start, started.Sub(sent[i]).Seconds())
	}
	return nil
}

func percentile(samples []float64, p int) float64 {
	return slices.Sorted(slices.Values(samples))[(len(samples)-1)*p/100]
}

func neighbour(f *fixture) (amounts []amount, err error) {
	batches, rounds, each := 200, 5, 200
	if f.quick {
		batches, rounds, each = 1, 1, 3
	}
	hosts, err := startCluster(f, 1)
	if err != nil {
		return nil, err
	}
	quiet, quietErr := hosts[0].newTenant("quiet", "weight=1")
	noisy, noisyErr := hosts[0].newTenant("noisy", "weight=1")
	quietURL, _ := hosts[0].url(quiet)
	noisyURL, err := hosts[0].url(noisy)
	if err = errors.Join(quietErr, noisyErr, err); err == nil {
		err = noisy.Queue().Pause(f.ctx, "spin")
	}
	for i := 0; i < batches && err == nil; i++ {
		_, err = noisy.Queue().EnqueueMany(f.ctx, slices.Repeat([]queue.EnqueueRequest{{Queue: "spin"}}, 1000))
	}
	if err == nil {
		err = new(latencies).sample(f, quiet, quietURL, each/4)
	}
	var idle, busy latencies
	for round := 0; round < rounds && err == nil; round++ {
		err = errors.Join(idle.sample(f, quiet, quietURL, each), noisy.Queue().Resume(f.ctx, "spin"))
		stop := keepCalling(f.ctx, noisyURL+"?20s", 100)
		time.Sleep(2 * time.Second)
		err = errors.Join(err, busy.sample(f, quiet, quietURL, each), stop(), noisy.Queue().Pause(f.ctx, "spin"))
		for stats := (queue.Stats{Leased: 1}); stats.Leased > 0 && err == nil; time.Sleep(200 * time.Millisecond) {
			stats, err = noisy.Queue().Stats(f.ctx, "spin")
		}
	}
	if err != nil {
		return nil, err
	}
	for _, kind := range []struct {
		name       string
		idle, busy []float64
	}{{"HTTP", idle.http, busy.http}, {"enqueue to start", idle.start, busy.start}} {
		for _, p := range [][2]int{{50, 3}, {99, 10}} {
			was, is := percentile(kind.idle, p[0]), percentile(kind.busy, p[0])
			of := fmt.Sprintf("%s p%d: %.2f ms, and %.2f ms on the idle host", kind.name, p[0], 1000*is, 1000*was)
			amounts = append(amounts, amount{Of: of, Value: is / was, Unit: "times", Below: float64(p[1])})
		}
	}
	return amounts, nil
}

func weights(f *fixture) ([]amount, error) {
	length := 20 * time.Second
	if f.quick {
		length = time.Second
	}
	hosts, err := startCluster(f, 1)
	if err != nil {
		return nil, err
	}
	var both [2]tenant
	var urls [2]string
	for i, weight := range []string{"1", "3"} {
		if both[i], err = hosts[0].newTenant("weight"+weight, "weight="+weight); err != nil {
			return nil, err
		}
		if urls[i], err = hosts[0].url(both[i]); err != nil {
			return nil, err
		}
	}
	// The lighter tenant has the more calls.
	light, heavy := keepCalling(f.ctx, urls[0]+"?1s", 60), keepCalling(f.ctx, urls[1]+"?1s", 10)
	time.Sleep(length)
	err = errors.Join(light(), heavy())
	time.Sleep(time.Second) // For the host to notice that the last clients have left.
	var cpu [2]float64
	for i, t := range both {
		page, failure := t.Usage(f.ctx, tenants.UsageQuery{})
		for _, used := range page.Rows {
			cpu[i] += used.CPU.Std().Seconds()
		}
		err = errors.Join(err, failure)
	}
	return []amount{{Of: fmt.Sprintf("CPU time: %.1f s and %.1f s", cpu[0], cpu[1]), Value: cpu[1] / cpu[0], Unit: "times", Above: 2.5, Below: 3.5}}, err
}

func sharedRate(f *fixture) ([]amount, error) {
	const offered = 600 // each second, for each tenant
	length, splits := 30*time.Second, []int{50, 90, 100}
	if f.quick {
		length = time.Second
	}
	hosts, err := startCluster(f, 2)
	if err != nil {
		return nil, err
	}
	urls := make([][2]string, len(splits))
	for i, percent := range splits {
		t, err := hosts[0].newTenant(fmt.Sprint("split", percent), "quota.requests_per_second=200")
		for j := 0; j < len(hosts) && err == nil; j++ {
			for urls[i][j], err = hosts[j].url(t); err == nil && hello(f.ctx, urls[i][j]) != nil; err = f.ctx.Err() {
				time.Sleep(50 * time.Millisecond) // The second host has yet to hear of the deploy.
			}
		}
		if err != nil {
			return nil, err
		}
	}
	amounts := make([]amount, len(splits))
	var loads sync.WaitGroup
	var requests errgroup.Group
	admitted := make([]atomic.Int64, len(splits))
	for i, percent := range splits {
		loads.Go(func() {
			began := time.Now()
			for n := range int(length.Seconds() * offered) {
				time.Sleep(time.Until(began.Add(time.Duration(n) * time.Second / offered)))
				url := urls[i][min(n%10*10/percent, 1)]
				requests.Go(func() error {
					err := hello(f.ctx, url)
					if err == nil {
						admitted[i].Add(1)
					} else if errors.Is(err, errRefused) {
						return nil
					}
					return err
				})
			}
		})
	}
	loads.Wait()
	err = requests.Wait()
	for i, percent := range splits {
		amounts[i] = amount{Of: fmt.Sprintf("admitted, with the load split %d to %d", percent, 100-percent), Value: float64(admitted[i].Load()), Unit: "requests", Above: 5400, Below: 6600}
	}
	return amounts, err
}
