package driver

// Config is what a store does for package config.
type Config interface{}
