package driver

// Schedule is what a store does for package schedule.
type Schedule interface{}
