package bodies

// Name names a schedule, a flag or a secret.
type Name struct {
	Name string `json:"name"`
}
