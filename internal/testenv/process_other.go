//go:build !unix

package testenv

import "os/exec"

func detach(*exec.Cmd, bool) {}

func handOver(string) error { return nil }
