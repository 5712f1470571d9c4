package plugins

// Subscription sends a topic's messages to the plugin.
type Subscription struct{}

func (m *Manifest) checkSubscriptions() error { return nil }
