package bindings

// Outside is what a call may reach beyond the primitives.
type Outside struct{}
