package gateway

import (
	"cmp"
	"fmt"
	"net/http"
)

// sandbox gives a page an origin of its own, which no other page shares. Its scripts and forms still run.
const sandbox = "sandbox allow-scripts allow-forms allow-popups allow-modals allow-downloads"

// originHeaders act on a whole origin or host, and so on the other plugins that are reached by path.
var originHeaders = []string{
	"Set-Cookie", "Set-Cookie2", "Clear-Site-Data", "Service-Worker-Allowed", "Strict-Transport-Security", "Alt-Svc", "Nel", "Report-To",
}

// confine keeps a plugin that is reached by path from the origin that it shares with all others. It
// changes the request, and returns what must be done to the response's headers.
func (g *gateway) confine(v *visit) func(http.Header) {
	if v.prefix == "" {
		delete(v.r.Header, "X-Forwarded-Prefix")
		return nil
	}
	v.r.Header.Set("X-Forwarded-Prefix", v.prefix)
	explain := func(header http.Header, name string) {
		if header[name] != nil && g.alerts.due(v.version, "cookies", never) {
			g.Calls.Alert(v.r.Context(), v.version, fmt.Errorf("cookies are dropped at %s/, because every plugin that is reached by path shares that origin; "+
				"use the plugin's own host name, such as %s.%s.%s", v.prefix, v.plugin, v.tenant, cmp.Or(g.Domain, "localhost")))
		}
	}
	explain(v.r.Header, "Cookie")
	delete(v.r.Header, "Cookie")
	return func(header http.Header) {
		explain(header, "Set-Cookie")
		for _, name := range originHeaders {
			delete(header, name)
		}
		// A browser enforces every policy that it gets, so the plugin's own cannot loosen this one.
		header.Add("Content-Security-Policy", sandbox)
	}
}
