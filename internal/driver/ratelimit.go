package driver

// RateLimit is what a store does for package ratelimit.
type RateLimit interface{}
