package api

func (a *api) authRoutes() {}
