package config

// Forget drops what this process has cached of a tenant that has been deleted.
func (s *Service) Forget(tenant string) {
	for key := range s.cache.entries.Keys() {
		if key.Tenant == tenant {
			s.cache.entries.Invalidate(key)
		}
	}
}
