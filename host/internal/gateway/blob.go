package gateway

import "net/http"

// blobHandler answers /_kiln/blob and all below it.
func (g *gateway) blobHandler() http.Handler { return http.NotFoundHandler() }
