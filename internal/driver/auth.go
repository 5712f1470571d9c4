package driver

// Auth is what a store does for package auth.
type Auth interface{}
