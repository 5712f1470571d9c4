//go:build !wasip1

package guest

// A native program has no snapshot, so its random generator needs no care.

func reseed() {}

func findGenerator() error { return nil }
