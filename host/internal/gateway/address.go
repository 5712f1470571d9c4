package gateway

import (
	"net/url"
	"strings"
)

// address is the plugin that a request is for.
type address struct {
	tenant, plugin string
	// prefix is the part of the path that led to the plugin. It is empty if a host name did.
	prefix string
	// target is the rest of the path, and the query, as they were sent.
	target string
}

// hostName returns a Host header's name, without its port.
func hostName(host string) string {
	return strings.ToLower(strings.TrimSuffix((&url.URL{Host: host}).Hostname(), "."))
}

// named returns who answers at a host name, or nothing.
func (g *gateway) named(host string) (tenant, plugin string) {
	if tenant, plugin = g.Roster.Domain(host); tenant != "" {
		return tenant, plugin
	}
	plugin, rest, _ := strings.Cut(host, ".")
	tenant, domain, _ := strings.Cut(rest, ".")
	if domain == "localhost" || domain != "" && domain == g.Domain {
		return tenant, plugin
	}
	return "", ""
}

// locate reads a request's host name and its target, as it was sent.
func (g *gateway) locate(host, target string) (a address) {
	if !strings.HasPrefix(target, "/") { // The absolute form, which proxies send.
		_, target, _ = strings.Cut(target, "://")
		if start := strings.IndexAny(target, "/?"); start >= 0 {
			target = target[start:]
		} else {
			target = ""
		}
	}
	segment := func() (name string) {
		if !strings.HasPrefix(target, "/") {
			return ""
		}
		end := 1 + strings.IndexAny(target[1:], "/?")
		if end == 0 {
			end = len(target)
		}
		name, target = target[1:end], target[end:]
		return name
	}
	if a.tenant, a.plugin = g.named(host); a.tenant == "" {
		a.tenant, a.plugin = segment(), segment()
		a.prefix = "/" + a.tenant + "/" + a.plugin
	}
	if a.target = target; !strings.HasPrefix(target, "/") {
		a.target = "/" + target
	}
	return a
}
