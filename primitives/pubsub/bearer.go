package pubsub

// TenantOf returns whose topics the token of a signed URL names. It refuses what [Service.Redeem] would.
func (s *Service) TenantOf(token string) (string, error) {
	tenant, _, err := s.env.Signer.Verify(purpose, token, new([]string))
	return tenant, err
}
