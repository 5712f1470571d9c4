package driver

// Blob is what a store does for package blob.
type Blob interface{}
