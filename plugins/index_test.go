package plugins

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"
)

func TestJobsAreIndexedHoweverAManifestIsRead(t *testing.T) {
	const queues = 2000
	source := "name = \"a\"\nmodule = \"a.wasm\"\n"
	for i := range queues {
		source += fmt.Sprintf("[[job]]\nqueue = \"q%d\"\n", i)
	}
	parsed, err := ParseManifest([]byte(source))
	if err != nil {
		t.Fatal(err)
	}
	stored, _ := json.Marshal(parsed)
	decoded := &Manifest{}
	if err := json.Unmarshal(stored, decoded); err != nil {
		t.Fatal(err)
	}
	for _, m := range []*Manifest{parsed, decoded} {
		if len(m.jobIndex) != queues || m.Job("q1999") != &m.Jobs[1999] || m.Job("other") != nil {
			t.Errorf("%d queues are indexed, and q1999 is %+v", len(m.jobIndex), m.Job("q1999"))
		}
		m.Jobs = m.Jobs[1:]
		if m.Job("q0") != nil || m.Job("q1999") != &m.Jobs[1998] {
			t.Error("a change to Jobs was not seen")
		}
	}
	_, err = ParseManifest([]byte(source + "[[job]]\nqueue = \"q7\"\n"))
	if err == nil || !strings.Contains(err.Error(), "listed twice") {
		t.Errorf("got %v", err)
	}
}
