package main

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"
)

func densityRows() []row {
	return []row{
		{name: "density", work: "1,000 TypeScript plugins in 100 tenants, each called once", count: 100, gauge: density},
		{name: "density-10x", work: "10,000 TypeScript plugins in 1,000 tenants, each called once", count: 1000, gauge: density},
	}
}

const pluginsOfATenant = 10

func density(f *fixture) ([]amount, error) {
	tenants, judged := f.count, f.count == 100
	if f.quick {
		tenants = 2
	}
	db, err := newDatabase(f, "")
	if err != nil {
		return nil, err
	}
	h, err := startHost(f, "--store", db.url)
	if err != nil {
		return nil, err
	}
	populate := func(_, i int) error {
		t, err := h.emptyTenant(fmt.Sprint("tenant", i))
		url, urlErr := h.url(t)
		err = errors.Join(err, urlErr)
		for p := 0; p < pluginsOfATenant && err == nil; p++ {
			name, greeting := fmt.Sprint("app", p), fmt.Sprintf("hello from %d of %d.", p, i)
			if _, err = t.Deploy(f.ctx, script(name, strings.Replace(helloScript, "hello", greeting, 1))); err == nil {
				err = expectText(f.ctx, strings.Replace(url, "/app/", "/"+name+"/", 1), greeting)
			}
		}
		return err
	}
	if err := populate(0, tenants-1); err != nil {
		return nil, err
	}
	_, fewQueries, err := idle(f, h, db)
	if err == nil {
		_, err = together(2, populate)(tenants - 1)
	}
	if err != nil {
		return nil, err
	}
	own, memoryErr := h.memory("RssAnon")
	tables, _ := h.memory("VmPTE")
	own += tables
	cached, sizeErr := folderInMemory(filepath.Join(h.folder, ".kiln", "cache"))
	cpu, queries, err := idle(f, h, db)
	amounts := []amount{
		{Of: fmt.Sprintf("memory: %d MiB of the host's own, and %d MiB of cached files", own/mebibyte, cached/mebibyte), Value: float64(own+cached) / mebibyte, Unit: "MiB"},
		{Of: "idle CPU", Value: 100 * cpu, Unit: "% of a core"},
		{Of: fmt.Sprintf("idle transactions a second: %.1f, and %.1f with one tenant", queries, fewQueries), Value: queries / max(fewQueries, 0.1), Unit: "times"},
	}
	if judged {
		amounts[0].Below, amounts[1].Below, amounts[2].Below = 2048, 2, 1.2
	}
	return amounts, errors.Join(memoryErr, sizeErr, err)
}

// idle returns the cores that a host uses and the transactions that it makes each second, over a time that
// takes in its maintenance.
func idle(f *fixture, h *host, db database) (cores, transactions float64, err error) {
	const count = "SELECT xact_commit + xact_rollback FROM pg_stat_database WHERE datname = current_database()"
	// PostgreSQL publishes an idle connection's counts after ten seconds.
	settle, length := 15*time.Second, time.Minute
	if f.quick {
		settle, length = 0, 50*time.Millisecond
	}
	time.Sleep(settle)
	cpuBefore, errA := cpuTime(h.pid)
	before, errB := db.number(count)
	time.Sleep(length)
	cpuAfter, errC := cpuTime(h.pid)
	after, errD := db.number(count)
	return (cpuAfter - cpuBefore).Seconds() / length.Seconds(), float64(after-before) / length.Seconds(), errors.Join(errA, errB, errC, errD)
}

// cpuTime is what a process has used, in Linux's ticks of 10 ms.
func cpuTime(pid int) (time.Duration, error) {
	stat, err := os.ReadFile(fmt.Sprintf("/proc/%d/stat", pid))
	if err != nil {
		return 0, fmt.Errorf("%w: %w", errCannotRun, err)
	}
	var user, system int
	_, fields, _ := strings.Cut(string(stat), ") ")
	_, err = fmt.Sscan(strings.Join(strings.Fields(fields)[11:13], " "), &user, &system)
	return time.Duration(user+system) * 10 * time.Millisecond, err
}

// folderInMemory counts what the kernel has cached of a folder's files, mapped or not.
func folderInMemory(folder string) (size int64, err error) {
	err = filepath.WalkDir(folder, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		pages, err := cachedPages(path)
		size += pages * int64(os.Getpagesize())
		return err
	})
	return size, err
}
