//go:build !linux

package memory

import (
	"errors"
	"math"
	"os"
)

// Outside Linux every memory is on the Go heap, and nothing below but MaxMemories is called.
const canMap = false

// MaxMemories returns how many memories the process can hold at once.
func MaxMemories() int { return math.MaxInt }

func reserve(int, *os.File, int) ([]byte, error) { return nil, errors.ErrUnsupported }
func view(*os.File, int) ([]byte, error)         { return nil, errors.ErrUnsupported }
func release([]byte) error                       { return errors.ErrUnsupported }
func unmap([]byte) error                         { return errors.ErrUnsupported }

type scanner struct{}

func openPagemap() *os.File                                 { return nil }
func newScanner(*os.File) *scanner                          { return nil }
func (*scanner) private([]byte, func(start, end int)) error { return errors.ErrUnsupported }
func pageFaults() int64                                     { return 0 }
