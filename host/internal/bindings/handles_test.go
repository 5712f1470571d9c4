package bindings

import (
	"errors"
	"io"
	"slices"
	"testing"

	"github.com/kilnhost/kiln/primitives/fault"
)

type closer func()

func (c closer) Close() error { c(); return nil }

func TestHandlesAreBoundedTypedAndClosedWithTheScope(t *testing.T) {
	var scope Scope
	var closed, want []int
	for i := 1; i <= maxHandles+1; i++ {
		handle, err := scope.handles.add(closer(func() { closed = append(closed, i) }))
		if full := i > maxHandles; errors.Is(err, fault.Limit) != full || !full && handle != uint32(i) {
			t.Fatalf("resource %d got handle %d, error %v", i, handle, err)
		}
		want = slices.Insert(want, 0, i)
	}
	if _, err := take[io.ReadCloser](&scope.handles, 1); !errors.Is(err, fault.Invalid) {
		t.Errorf("taking a handle as another kind: %v", err)
	}
	if _, err := take[closer](&scope.handles, 1); err != nil {
		t.Error(err)
	}
	if _, err := lookUp[closer](&scope.handles, 1); !errors.Is(err, fault.Invalid) {
		t.Errorf("using a handle that was taken: %v", err)
	}
	scope.Close()
	scope.Close()
	if want = want[:maxHandles]; !slices.Equal(closed, want) {
		t.Errorf("closed %v, want %v", closed, want)
	}
}
