package plugins

// Schedule enqueues a job at set times.
type Schedule struct{}

func (m *Manifest) checkSchedules() error { return nil }
