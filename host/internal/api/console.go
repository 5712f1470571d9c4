package api

import (
	"net/http"

	"github.com/labstack/echo/v4"

	"github.com/kilnhost/kiln/host/internal/console"
)

// consoleRoutes need no token: the files are the same for everyone.
func consoleRoutes(e *echo.Echo) {
	e.Use(forbidDocuments)
	reads := []string{http.MethodGet, http.MethodHead}
	e.Match(reads, console.Path+"*", echo.WrapHandler(console.Handler()))
	for _, path := range []string{"/", "/console"} {
		e.Match(reads, path, echo.WrapHandler(http.HandlerFunc(console.Redirect)))
	}
}

// forbidDocuments keeps every answer but the console's own from running as a page on the console's origin.
func forbidDocuments(next echo.HandlerFunc) echo.HandlerFunc {
	return func(c echo.Context) error {
		header := c.Response().Header()
		header.Set("Content-Security-Policy", "default-src 'none'; frame-ancestors 'none'; sandbox")
		header.Set("X-Content-Type-Options", "nosniff")
		return next(c)
	}
}
