//go:build !linux

package main

func cachedPages(string) (int64, error) { return 0, errCannotRun }
