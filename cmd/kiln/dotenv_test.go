package main

import (
	"maps"
	"strings"
	"testing"
)

func TestDotenvValuesArriveWhole(t *testing.T) {
	got, err := parseDotenv("# old Mac\rA=1\r\n\r\nEMPTY=\r\nB=\"x\r\ny\"\r\nC='pa$WORD'\r\nD=pa\\$WORD\r\nA=$A$A")
	if want := map[string]string{"A": "11", "EMPTY": "", "B": "x\ny", "C": "pa$WORD", "D": "pa$WORD"}; !maps.Equal(got, want) {
		t.Errorf("got %q, %v", got, err)
	}
}

func TestDotenvReadsWhatOtherToolsWrite(t *testing.T) {
	for line, want := range map[string]string{
		`K= # c`: ``, `K=a # c`: `a`, `K=a#b`: `a#b`, `K=#fff`: `#fff`, `K="a # b" # c`: `a # b`, `K=`: ``,
		`export K = a b `: `a b`, `K: a`: `a`, `K=a"b"`: `a"b"`, `K=D:\new`: `D:\new`,
		`K="^\d+$"`: `^\d+$`, `K="D:\data"`: `D:\data`, `K="12\""`: `12"`, `K="D:\\"`: `D:\`, `K="a\nb"`: "a\nb",
		`K='D:\temp\'`: `D:\temp\`, `K='it\'s'`: `it\'s`, "K=`a b`": `a b`, "K=`'a' \"$B\"`": `'a' "$B"`,
		`K=${HOST:-x}`: `h`, `K=${NONE:-x}`: `x`, `K=${EMPTY:-x}`: `x`, `K=${EMPTY-x}`: ``, `K=${NONE:-${HOST}}:1`: `h:1`,
		`K=$HOST/$N`: `h/1`, `K=$lower`: `l`, `K=pa$word`: `pa$word`, `K=$2b$10$abc`: `$2b$10$abc`, `K="5$"`: `5$`,
	} {
		got, err := parseDotenv("HOST=h\nN=1\nEMPTY=\nlower=l\n" + line + "\nlater-key=\"z\"\n")
		if value, set := got["K"]; err != nil || !set || value != want || got["later-key"] != "z" {
			t.Errorf("%s: got %q, %v; want %q", line, got, err, want)
		}
	}
}

func TestDotenvRefusalsNameTheCauseAndNoValue(t *testing.T) {
	for source, want := range map[string]string{
		"A=hunter2$WORD":           "line 1 cannot be read: the value of A has a $NAME",
		"A=\"hunter2${B}\"\nB=1":   "the value of A has a $NAME",
		"N=1\nA=hunter2$Name":      "line 2 cannot be read: the value of A has a $NAME",
		"A=${B:+hunter2}":          "not ${NAME} or ${NAME:-default}",
		"A=${hunter2":              "not ${NAME} or ${NAME:-default}",
		`A="hunter2\temp"`:         "single quotes",
		"A=1\n\nhunter2":           "line 3 is not NAME=VALUE",
		"A=1\nB=\"hunter2\nC=3":    "line 2 opens a quote that is never closed",
		"A=\"hunter2\nB=\"x\"":     "line 1 opens a quote that ends on line 2",
		"# A=hunter2\n":            "sets no variable",
		"=hunter2":                 "line 1 is not NAME=VALUE",
		"set A=hunter2":            "line 1 is not NAME=VALUE",
		"A=caf\xe9":                "save it as UTF-8",
		"A\x00=\x00h\x00\n\x00B=1": "save it as UTF-8",

		"A=hunter2" + strings.Repeat("\nA=$A$A", 64):                         "references that add over",
		"A=" + strings.Repeat("${B:-", 10_000) + strings.Repeat("}", 10_000): "not ${NAME} or ${NAME:-default}",
	} {
		if _, err := parseDotenv(source); err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%.80q: got %v, want %q", source, err, want)
		}
	}
}
