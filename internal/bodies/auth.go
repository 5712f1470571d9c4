package bodies

// Password carries a password.
type Password struct {
	Password string `json:"password"`
}

// Credential carries the secret of a session or an API key.
type Credential struct {
	Secret string `json:"secret"`
}

// Subject names one of a tenant's users.
type Subject struct {
	Subject string `json:"subject"`
}
