//go:build !wasip1

package raw

// InGuest reports whether this program was built to run in Kiln.
const InGuest = false
