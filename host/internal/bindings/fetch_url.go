package bindings

import (
	"fmt"
	"net/url"
	"regexp"
	"strings"
)

var (
	urlParts = regexp.MustCompile(`(?s)^([^/?#]*//[^/?#]*)?([^?#]*)(?:\?([^#]*))?`)
	// unsendable matches what a request line cannot carry.
	unsendable = regexp.MustCompile(`[^!-~]+`)
)

// parseTarget parses a URL whose path and query are to be sent as they are written. Package url would refuse "/50%",
// and would decode the rest of a path that has a character such as "|".
func parseTarget(text string) (*url.URL, error) {
	parts := urlParts.FindStringSubmatch(text)
	target, err := url.Parse(parts[1])
	if err != nil {
		return nil, err
	}
	path := escapeUnsendable(parts[2])
	target.RawQuery = escapeUnsendable(parts[3])
	target.RawPath = path
	if target.Path, err = url.PathUnescape(path); err == nil && target.EscapedPath() == path {
		return target, nil
	}
	target.Path, target.Opaque = path, path
	if strings.HasPrefix(path, "//") { // It would pass for a host.
		target.Opaque = "//" + target.Host + path
	}
	return target, nil
}

func escapeUnsendable(text string) string {
	return unsendable.ReplaceAllStringFunc(text, func(run string) string {
		var escaped strings.Builder
		for _, b := range []byte(run) {
			fmt.Fprintf(&escaped, "%%%02X", b)
		}
		return escaped.String()
	})
}
