package driver

// Databases keeps which database each tenant has.
type Databases interface{}
