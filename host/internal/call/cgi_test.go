package call

import (
	"bytes"
	"fmt"
	"slices"
	"strings"
	"testing"
)

// printCGI returns the response to what a program prints in writes of one size.
func printCGI(output []byte, size int) (*bufferedExchange, error) {
	stop := func(error) {}
	x := &bufferedExchange{boundedBuffer: boundedBuffer{most: len(output), stop: stop}}
	o := &cgiOutput{exchange: x, stop: stop}
	for piece := range slices.Chunk(output, size) {
		if _, err := o.Write(piece); err != nil {
			return x, err
		}
	}
	return x, o.finish()
}

func FuzzCGIOutputGivesOneResponseHoweverItIsWritten(f *testing.F) {
	for _, output := range []string{
		"Content-Type: text/plain\n\nhello", "Status: 404 Not Found\r\nSet-Cookie: a=1\r\nSet-Cookie: b=2\r\n\r\n\r\n", "Location: /next\n\n",
		"A: b\n c\n\n", "A: b\rC: d\n\n", "\nbody", " \n\n", "A: b\n\r\r\n\nbody", "Status: x\n\n", "no header",
	} {
		f.Add([]byte(output), uint8(2))
	}
	f.Fuzz(func(t *testing.T, output []byte, size uint8) {
		whole, err := printCGI(output, len(output)+1)
		pieces, piecesErr := printCGI(output, int(size)+1)
		if got, want := fmt.Sprint(pieces.status, pieces.header, string(pieces.bytes), piecesErr), fmt.Sprint(whole.status, whole.header, string(whole.bytes), err); got != want {
			t.Fatalf("in pieces it gives %s, and whole %s", got, want)
		}
		if err != nil {
			return
		}
		head, _ := bytes.CutSuffix(output, whole.bytes)
		if lines := strings.ReplaceAll("\n"+string(head), "\r\n", "\n"); strings.Index(lines, "\n\n") != len(lines)-2 {
			t.Errorf("the body %q is not what follows the first empty line", whole.bytes)
		}
		for name, values := range whole.header {
			if strings.ContainsAny(name+strings.Join(values, ""), "\r\n\x00") {
				t.Errorf("the header %q: %q would not stay one line", name, values)
			}
		}
	})
}
