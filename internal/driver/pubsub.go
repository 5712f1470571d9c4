package driver

// PubSub is what a store does for package pubsub.
type PubSub interface{}
