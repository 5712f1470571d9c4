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

func TestDotenvRefusalsNameTheCauseAndNoValue(t *testing.T) {
	for source, want := range map[string]string{
		"A=hunter2$WORD":           "the value of A has a $NAME",
		"A=\"hunter2${B}\"\nB=1":   "the value of A has a $NAME",
		"A=1\n\nhunter2":           "line 3 is not NAME=VALUE",
		"A-B=1\nC=hunter2":         "line 1 is not NAME=VALUE",
		"A=1\nB=\"hunter2\nC=3":    "line 2 opens a quote",
		"# A=hunter2\n":            "sets no variable",
		"=hunter2":                 "not a variable's name",
		"set A=hunter2":            "not a variable's name",
		"A=caf\xe9":                "save it as UTF-8",
		"A\x00=\x00h\x00\n\x00B=1": "save it as UTF-8",
	} {
		if _, err := parseDotenv(source); err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%q: got %v, want %q", source, err, want)
		}
	}
}
