package main

import (
	"fmt"
	"os"

	"golang.org/x/sys/unix"
)

func cachedPages(path string) (int64, error) {
	file, err := os.Open(path)
	if err != nil {
		return 0, err
	}
	defer file.Close()
	var counts unix.Cachestat_t
	if err := unix.Cachestat(uint(file.Fd()), &unix.CachestatRange{}, &counts, 0); err != nil {
		return 0, fmt.Errorf("%w: cachestat needs Linux 6.5: %w", errCannotRun, err)
	}
	return int64(counts.Cache), nil
}
