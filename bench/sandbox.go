package main

import (
	"errors"
	"os"
	"time"

	"github.com/kilnhost/kiln/bench/work"
	"github.com/kilnhost/kiln/runtime"
)

func sandboxRows() []row {
	serve := task{goGuest, "serve", work.NewAPI().Serve}
	loop := task{goGuest, "loop", work.Loop}
	bareLoop := task{loopGuest, "loop", work.Loop}
	allocate := task{goGuest, "allocate", work.Allocate}
	const json = "Go JSON guest"
	return []row{
		{name: "clean-new", work: json + ", clean start", beside: "a new instance", target: target{Faster: 60}, setUp: pair(serve.clean, serve.plainNew)},
		{name: "clean-reuse", work: json + ", clean start", beside: "reuse", target: target{Slower: 1.5}, setUp: pair(serve.clean, serve.reused)},
		{name: "fuel-json", work: json + ", reuse", beside: "not instrumented", target: target{Slower: 1.2}, setUp: pair(serve.reused, serve.plainReused)},
		{name: "fuel-loop", work: "Go CPU loop, reuse", beside: "not instrumented", target: target{Slower: 1.2}, setUp: pair(loop.reused, loop.plainReused)},
		{name: "fuel-bare-loop", work: "the loop in bare Wasm, reuse", beside: "not instrumented", target: target{Slower: 1.2}, setUp: pair(bareLoop.reused, bareLoop.plainReused)},
		{name: "allocate", work: "16 MiB a call, clean start", beside: "reuse", target: target{Slower: 2}, setUp: pair(allocate.clean, allocate.reused)},
		{name: "reload", work: json + ", unloaded", beside: "a cold compile", target: target{Faster: 20}, setUp: pair(serve.unloaded, serve.cold)},
	}
}

func pair(kiln, other func(*fixture) (side, error)) func(*fixture) (side, side, error) {
	return func(f *fixture) (side, side, error) {
		a, errA := kiln(f)
		b, errB := other(f)
		return a, b, errors.Join(errA, errB)
	}
}

func (t task) clean(f *fixture) (side, error)  { return t.prepared(f, false) }
func (t task) reused(f *fixture) (side, error) { return t.prepared(f, true) }

func (t task) prepared(f *fixture, reuse bool) (side, error) {
	p, err := t.program(f, reuse)
	check := t.checker()
	return each(func() error { return t.call(f, p, check) }), err
}

// unloaded is the first call after the program's code and snapshot have left memory. Their files
// are still in the page cache.
func (t task) unloaded(f *fixture) (side, error) {
	p, err := t.program(f, false)
	check := t.checker()
	return func(n int) (total time.Duration, err error) {
		for ; n > 0 && err == nil; n-- {
			p.Unload()
			began := time.Now()
			err = t.call(f, p, check)
			total += time.Since(began)
		}
		return total, err
	}, err
}

// cold is the first call on a host with an empty cache.
func (t task) cold(f *fixture) (side, error) {
	source, err := t.source(f)
	check := t.checker()
	return each(func() error {
		engine, err := newEngine(f, "")
		if err != nil {
			return err
		}
		p, err := engine.Prepare(f.ctx, source)
		if err == nil {
			err = t.call(f, p, check)
		}
		return errors.Join(err, engine.Close())
	}), err
}

func newEngine(f *fixture, cacheDir string) (*runtime.Engine, error) {
	self, err := os.Executable()
	if err != nil {
		return nil, err
	}
	return runtime.New(f.ctx, runtime.Config{CacheDir: cacheDir, Compiler: []string{self, compilerArgument}})
}

func (t task) program(f *fixture, reuse bool) (*runtime.Program, error) {
	source, err := t.source(f)
	if err != nil {
		return nil, err
	}
	engine, err := newEngine(f, f.dir)
	if err != nil {
		return nil, err
	}
	f.onClose(engine.Close)
	source.Reuse = reuse
	return engine.Prepare(f.ctx, source)
}

func (t task) call(f *fixture, p *runtime.Program, check checker) error {
	return check(func(stack []uint64) error {
		return p.Call(f.ctx, nil, func(in *runtime.Instance) error { return in.Invoke(t.export, stack) })
	})
}
