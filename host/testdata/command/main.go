// Command is a plain WASI program, with no SDK, that serves as a job handler and as a CGI program.
package main

import (
	"bytes"
	"fmt"
	"io"
	"os"
	"strings"
	"time"
)

func main() {
	input, _ := io.ReadAll(os.Stdin)
	if os.Getenv("GATEWAY_INTERFACE") != "" {
		cgi(input)
		return
	}
	switch string(input) {
	case "fail":
		fmt.Fprintln(os.Stderr, "it went wrong")
		os.Exit(7)
	case "spin":
		for {
		}
	case "sleep":
		time.Sleep(time.Hour)
	case "eat":
		for hoard := [][]byte{}; ; hoard = append(hoard, make([]byte, 1<<20)) {
		}
	case "gush":
		for {
			os.Stdout.Write(make([]byte, 1<<16))
		}
	case "world":
		_, err := os.ReadDir("/")
		fmt.Println(os.Args[1:], os.Environ(), err != nil)
	default:
		os.Stdout.Write(bytes.ToUpper(input))
	}
}

func cgi(body []byte) {
	switch os.Getenv("PATH_INFO") {
	case "/raw": // The request's body is the whole output.
		os.Stdout.Write(body)
	case "/half":
		fmt.Print("Content-Type: text/plain\n\nthe first half")
		os.Exit(1)
	default:
		fmt.Printf("Status: 201 Created\r\nContent-Type: text/plain\r\n\r\n%s\nbody=%s\n", strings.Join(os.Environ(), "\n"), body)
	}
}
