package api

func (a *api) usageRoutes() {}
