package consumer

import (
	"testing"

	"github.com/kilnhost/kiln/internal/driver"
	"github.com/kilnhost/kiln/plugins"
)

func listedReader(d *directory, group string) *reader {
	r := &reader{stream: streamName{"a", "s"}, trigger: plugins.Stream{Name: "s", Group: group}}
	d.add(r)
	return r
}

func TestTheScanWakesOnlyReadersForWhomSomethingHasChanged(t *testing.T) {
	d := newDirectory()
	listedReader(d, "one")
	listedReader(d, "two")
	mark := driver.GroupMark{GroupKey: driver.GroupKey{Tenant: "a", Stream: "s", Group: "one"}, StreamID: 1}
	for _, step := range []struct {
		what   string
		change func()
		want   int
	}{
		{"the first sight", func() {}, 2},
		{"no change", func() {}, 0},
		{"an append", func() { mark.Appended++ }, 2},
		{"a change of the group", func() { mark.State = []byte("resumed") }, 1},
		{"a change of an outside group", func() { mark.Group = "outside" }, 0},
		{"a new stream of the same name", func() { mark.StreamID++ }, 2},
		{"another tenant's append", func() { mark.Tenant, mark.Appended = "b", 9 }, 0},
	} {
		step.change()
		if got := len(d.scanned(&mark)); got != step.want {
			t.Errorf("%s woke %d readers, want %d", step.what, got, step.want)
		}
	}
}

func TestSignalsFollowTheIncarnationAndNothingOutlivesItsReaders(t *testing.T) {
	d := newDirectory()
	one, two := listedReader(d, "one"), listedReader(d, "two")
	old, current := source{incarnation: "old"}, source{incarnation: "new", remote: true}
	if !d.learn(one, old) || d.learn(one, old) || !d.learn(two, old) || !d.learn(one, current) {
		t.Error("an incarnation must be news to each reader once")
	}
	if len(d.incarnations["old"].all()) != 0 || len(d.incarnations["new"].all()) != 2 || d.polled[false] != 1 {
		t.Errorf("got %+v", d)
	}
	d.remove(one)
	d.remove(two)
	d.learn(two, current) // Its last turn was still running.
	if len(d.streams)+len(d.incarnations)+d.readers+d.polled[false] != 0 {
		t.Errorf("got %+v", d)
	}
}
