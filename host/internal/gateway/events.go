package gateway

import "net/http"

// eventsHandler answers /_kiln/events and all below it.
func (g *gateway) eventsHandler() http.Handler { return http.NotFoundHandler() }
